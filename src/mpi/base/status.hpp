#pragma once

#include <mpi.h>

#include <cstddef>

namespace plumb::mpi {

// Fills all but MPI_ERROR, which only the calls that complete several requests may set. `status`
// may be MPI_STATUS_IGNORE. The count is kept in bytes.
inline void set_status(MPI_Status* status, int source, int tag, size_t bytes,
                       bool cancelled = false) {
  if (!status) return;
  status->MPI_SOURCE = source;
  status->MPI_TAG = tag;
  status->_cancelled = cancelled ? 1 : 0;
  status->_ucount = bytes;
}

inline void set_empty_status(MPI_Status* status) {
  set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
}

}  // namespace plumb::mpi
