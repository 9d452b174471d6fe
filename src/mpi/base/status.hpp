#pragma once

#include "src/mpi/base/front.hpp"

namespace plumb::mpi {

// A status without MPI_ERROR, which only the calls that complete requests may set.
struct Status {
  int source = MPI_ANY_SOURCE;
  int tag = MPI_ANY_TAG;
  size_t bytes = 0;
  bool is_cancelled = false;
};

// `status` is null for MPI_STATUS_IGNORE.
inline void set_status(Status* status, int source, int tag, size_t bytes, bool cancelled = false) {
  if (status) *status = {source, tag, bytes, cancelled};
}

}  // namespace plumb::mpi
