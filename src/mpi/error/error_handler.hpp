#pragma once

#include "src/mpi/base/library.hpp"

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
  virtual int handle(Object* owner, int code, const std::string& text) = 0;

 protected:
  ErrorHandler() : Object(own_kind) {}
};

// The exception boundary, called inside an entry point's catch block. `handle` is the call's own
// communicator, window, file or session, valid or not, or null if it has none.
int handle_current_exception(Kind kind, const void* handle) noexcept;

// The handler of MPI_FILE_NULL, which new files take and failed opens use.
Ref<ErrorHandler>& default_file_error_handler();

}  // namespace plumb::mpi
