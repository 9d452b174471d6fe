#include "src/mpi/base/entry.hpp"

#include <cstdio>

#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

void Entry::wait_for_lock(const char* call) {
  if (!library().lock.is_held_here()) return library().lock.lock();
  char message[256];
  std::snprintf(message, sizeof message,
                "%s was called from a signal handler that interrupted another MPI call; there, use "
                "only MPI_Abort, MPI_Wtime and queries such as MPI_Comm_rank",
                call);
  abort_job(MPI_ERR_OTHER, message);
}

}  // namespace plumb::mpi
