#include "src/abi/common/languages.hpp"
#include "src/abi/openmpi/cxx/wrapped.hpp"

int MPI::mpi_errno = MPI_SUCCESS;

namespace plumb::cxx {
namespace {

template <class Class, class Handle>
void call_error_handler(mpi::AnyFunction* function, uintptr_t handle, MPI_Fint /*fortran_handle*/,
                        int& code, const char* /*text*/) {
  with_object(reinterpret_cast<Handle>(handle), [&](Class& object) {
    reinterpret_cast<typename Class::Errhandler_function*>(function)(object, &code);
  });
}

template <class Class, class Handle>
MPI::Errhandler create_error_handler(const char* call, mpi::Kind kind,
                                     typename Class::Errhandler_function* function) {
  MPI_Fint handler = PMPI_Errhandler_c2f(MPI_ERRHANDLER_NULL);
  plumb_create_error_handler(call, kind, call_error_handler<Class, Handle>,
                             reinterpret_cast<mpi::AnyFunction*>(function), &handler);
  return PMPI_Errhandler_f2c(handler);
}

void throw_exception(int code) {
  MPI::mpi_errno = code;
  throw MPI::Exception(code);
}

// From the library's load, because a C++ program may well start MPI with C's MPI_Init.
[[gnu::constructor]] void define_throwing_handler() {
  plumb_define_cxx_error_handler(throw_exception);
}

}  // namespace
}  // namespace plumb::cxx

void MPI::InitializeIntercepts() { plumb::cxx::define_throwing_handler(); }

MPI::Errhandler MPI::Comm::Create_errhandler(Errhandler_function* function) {
  return plumb::cxx::create_error_handler<Comm, MPI_Comm>("MPI_Comm_create_errhandler",
                                                          plumb::mpi::Kind::communicator, function);
}

MPI::Errhandler MPI::Win::Create_errhandler(Errhandler_function* function) {
  return plumb::cxx::create_error_handler<Win, MPI_Win>("MPI_Win_create_errhandler",
                                                        plumb::mpi::Kind::window, function);
}

MPI::Errhandler MPI::File::Create_errhandler(Errhandler_function* function) {
  return plumb::cxx::create_error_handler<File, MPI_File>("MPI_File_create_errhandler",
                                                          plumb::mpi::Kind::file, function);
}
