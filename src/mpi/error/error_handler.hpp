#pragma once

#include "src/mpi/base/library.hpp"
#include "src/mpi/base/newer_abi.hpp"

namespace plumb::mpi {

class ErrorHandler : public Object {
 public:
  static constexpr Kind own_kind = Kind::error_handler;
  using Handle = MPI_Errhandler;
  static Handle null_handle() { return MPI_ERRHANDLER_NULL; }

  // Whether it may be set on objects of this kind.
  virtual bool suits(Kind kind) const = 0;
  // Ends the job, calls the application or does nothing. `owner` is null for MPI_FILE_NULL and
  // where there is no object; `text` is the whole message. Returns the code for the caller.
  virtual int handle(Object* owner, int code, const char* text) = 0;

 protected:
  ErrorHandler() : Object(own_kind) {}
};

// The exception boundary, called inside an entry point's catch block. `handle` is the call's own
// communicator, window, file or session, valid or not, or null if it has none. It throws only
// what the application's own handler throws.
int handle_current_exception(Kind kind, const void* handle);

Ref<ErrorHandler> fatal_error_handler();
Ref<ErrorHandler> returning_error_handler();

// The handler of MPI_FILE_NULL, which new files take and failed opens use.
Ref<ErrorHandler>& default_file_error_handler();

// An application's function, and how to call it in its language. `call` runs without the lock.
struct ErrorCallback {
  using Function = void (*)();
  using Call = void (*)(Function function, void* handle, MPI_Fint fortran_handle, int& code,
                        const char* text);
  static void call_c(Function function, void* handle, MPI_Fint, int& code, const char* text);
  static void call_fortran(Function function, void*, MPI_Fint handle, int& code, const char*);

  Function function;
  Call call = call_c;
};

// The bodies of MPI_X_create_errhandler, MPI_X_set_errhandler and MPI_X_call_errhandler, where X
// is the kind. MPI_X_get_errhandler is `publish(*object.error_handler())`.
MPI_Errhandler create_error_handler(Kind kind, ErrorCallback callback);
template <class Handle>
MPI_Errhandler create_error_handler(Kind kind, void (*function)(Handle*, int*, ...)) {
  return create_error_handler(kind, {reinterpret_cast<ErrorCallback::Function>(function)});
}
Ref<ErrorHandler> suitable_error_handler(ErrorHandler& handler, Kind kind);
// The boundary calls the handler of the call's own object, and then returns MPI_SUCCESS.
[[noreturn]] void call_error_handler(int code);
// Inside a catch block of a call that is given its handler, and has no object yet.
[[noreturn]] void rethrow_to(ErrorHandler& handler);

}  // namespace plumb::mpi
