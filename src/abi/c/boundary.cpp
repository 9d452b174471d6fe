#include "src/abi/c/boundary.hpp"

namespace plumb::mpi {

int tool_call_failed() {
  const int code = current_failure().code;
  if (code == MPI_ERR_NO_MEM) return MPI_T_ERR_MEMORY;
  return code == MPI_ERR_ARG ? MPI_T_ERR_INVALID : code;
}

int lockless_call_failed(const char* call, void* caller, Kind kind, const void* handle) {
  if (library().lock.is_held_here()) return current_failure().code;
  const Entry entry(call, caller);
  return handle_current_exception(kind, handle);
}

int shard_call_failed(Kind kind, const void* handle) {
  const WholeLock whole(library().lock);
  return handle_current_exception(kind, handle);
}

void reject_unsupported(const char* function) {
  raise(MPI_ERR_UNSUPPORTED_OPERATION, "Plumb does not implement {}", function);
}

}  // namespace plumb::mpi
