#include "src/abi/c/boundary.hpp"

namespace plumb::mpi {

int tool_call_failed() {
  const int code = current_failure().code;
  if (code == MPI_ERR_NO_MEM) return MPI_T_ERR_MEMORY;
  return code == MPI_ERR_ARG ? MPI_T_ERR_INVALID : code;
}

void reject_unsupported(const char* function) {
  raise(MPI_ERR_UNSUPPORTED_OPERATION, "Plumb does not implement {}", function);
}

}  // namespace plumb::mpi
