#include "src/mpi/window/window.hpp"

#include "src/mpi/runtime/chapter.hpp"
#include "src/mpi/window/api.hpp"
#include "src/mpi/window/endpoint.hpp"

namespace plumb::mpi {
namespace {

// A window left open may have accesses in flight and locks held. Ending them here, while the
// targets still serve, keeps other ranks from waiting and leaves no message unreceived.
class OpenWindows final : public ChapterOf<OpenWindows> {
  void give_way() override {
    if (library().handles.held(Kind::window) == 0) return;
    std::vector<Ref<Window>> open;
    library().handles.for_each_held([&](const Slot& slot) {
      if (slot.object->kind() == Kind::window)
        open.emplace_back(static_cast<Window&>(*slot.object));
    });
    for (const Ref<Window>& window : open) window->endpoint().epochs().leave();
  }
};

}  // namespace

std::unique_ptr<Chapter> open_windows() { return std::make_unique<OpenWindows>(); }

Window::Window(std::unique_ptr<Endpoint> endpoint, Ref<Info> hints)
    : Annotated(own_kind),
      endpoint_(std::move(endpoint)),
      hints_(std::move(hints)),
      exposure_(endpoint_->exposure()) {}

Window::~Window() = default;

void Window::close() {
  endpoint_->path().close();
  endpoint_.reset();
}

void Window::abandon() {
  Annotated::abandon();
  endpoint_.reset();
}

bool Window::predefined_attribute(const Front& front, int keyval, void*& value) {
  switch (keyval) {
    case MPI_WIN_BASE: value = exposure_.base; return true;
    case MPI_WIN_SIZE: value = &exposure_.bytes; return true;
    case MPI_WIN_DISP_UNIT: value = &unit_; return true;
    case MPI_WIN_CREATE_FLAVOR: value = front.address_of(exposure_.flavor); return true;
    case MPI_WIN_MODEL: value = front.address_of(MPI_WIN_UNIFIED); return true;
    default: return false;
  }
}

}  // namespace plumb::mpi
