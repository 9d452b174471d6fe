#include "src/abi/c/boundary.hpp"

#include "src/mpi/error/error_handler.hpp"

namespace plumb::mpi {

int call_failed(Kind kind, const void* handle) { return handle_current_exception(kind, handle); }

int tool_call_failed() {
  const int code = current_failure().code;
  if (code == MPI_ERR_NO_MEM) return MPI_T_ERR_MEMORY;
  return code == MPI_ERR_ARG ? MPI_T_ERR_INVALID : code;
}

void reject_unsupported(const char* function) {
  raise(MPI_ERR_UNSUPPORTED_OPERATION, "Plumb does not implement {}", function);
}

}  // namespace plumb::mpi
