#pragma once

#include <cstddef>

#include "device/core/ref.hpp"

namespace plumb::mpi {

// Where the process, a session or a communicator attaches a buffer for buffered sends. That serves
// as an allowance only: copies come from the pool, so that messages which fit by the standard's
// arithmetic never fail for fragmentation.
struct SendBuffer : Counted {
  bool is_attached = false;
  // MPI_BUFFER_AUTOMATIC, which has no limit.
  bool is_automatic = false;
  void* address = nullptr;
  size_t bytes = 0;
  size_t used = 0;
};

}  // namespace plumb::mpi
