#pragma once

#include "src/mpi/base/library.hpp"

// This folder has error handlers, and the codes, classes and texts of errors.
namespace plumb::mpi {

class ErrorHandler : public Object {
 public:
  static constexpr Kind own_kind = Kind::error_handler;

  // Whether it may be set on objects of this kind.
  virtual bool suits(Kind kind) const = 0;
  // Ends the job, calls the application or does nothing. `owner` is null for MPI_FILE_NULL and
  // where there is no object; `text` is the whole message. Returns the code for the caller, in its
  // front's numbering.
  virtual int handle(const Front& front, Object* owner, int code, const char* text) = 0;

 protected:
  ErrorHandler() : Object(own_kind) {}
};

Ref<ErrorHandler> fatal_error_handler();
Ref<ErrorHandler> returning_error_handler();

// The handler of MPI_FILE_NULL, which new files take and failed opens use.
Ref<ErrorHandler>& default_file_error_handler();

// An application's function, and how to call it in its language. `call` runs without the lock.
struct ErrorCallback {
  using Call = void(AnyFunction* function, uintptr_t handle, int fortran_handle, int& code,
                    const char* text);
  static Call call_c;
  static Call call_fortran;

  AnyFunction* function;
  Call* call = call_c;
};

// How an error is to be handled, where the call knows better than the boundary.
struct Routing {
  // Instead of the handler of the call's own object.
  Ref<ErrorHandler> handler;
  // MPI_X_call_errhandler: the handler hears of it, but the call has not failed.
  bool requested = false;
};

struct RoutedFailure : Failure {
  RoutedFailure(Failure failure, Routing how)
      : Failure(std::move(failure)), routing(std::move(how)) {}
  Routing routing;
};

// The bodies of MPI_X_create_errhandler, MPI_X_set_errhandler and MPI_X_call_errhandler, where X
// is the kind. MPI_X_get_errhandler is `publish(*object.error_handler())`.
ErrhandlerHandle create_error_handler(const Front& front, Kind kind, ErrorCallback callback);
Ref<ErrorHandler> suitable_error_handler(ErrorHandler& handler, Kind kind);
// The boundary calls the handler of the call's own object, and then returns MPI_SUCCESS.
[[noreturn]] void call_error_handler(const Front& front, int code);
// Inside a catch block of a call that is given its handler, and has no object yet.
[[noreturn]] void rethrow_to(ErrorHandler& handler);

}  // namespace plumb::mpi
