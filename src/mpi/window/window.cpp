#include "src/mpi/window/window.hpp"

namespace plumb::mpi {

Window::Window(Ref<Comm> comm, const Exposure& exposure)
    : Annotated(own_kind),
      comm_(std::move(comm)),
      handler_(resolve<ErrorHandler>(MPI_ERRORS_ARE_FATAL, "errhandler")),
      exposure_(exposure) {}

bool Window::predefined_attribute(int keyval, void*& value) {
  switch (keyval) {
    case MPI_WIN_BASE: value = exposure_.base; return true;
    case MPI_WIN_SIZE: value = &exposure_.bytes; return true;
    case MPI_WIN_DISP_UNIT: value = &exposure_.unit; return true;
    case MPI_WIN_CREATE_FLAVOR: value = &exposure_.flavor; return true;
    case MPI_WIN_MODEL: value = &model_; return true;
    default: return false;
  }
}

}  // namespace plumb::mpi
