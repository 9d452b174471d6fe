#include "src/mpi/p2p/address.hpp"

namespace plumb::mpi {

void reject_rank(const Comm& comm, int rank, const char* argument) {
  raise(MPI_ERR_RANK, "{} is {}, but the {} has ranks 0 to {}", argument, shown(rank),
        comm.sides() ? "remote group" : "communicator", comm.peers().size() - 1);
}

void reject_tag(int tag, const char* argument) {
  raise(MPI_ERR_TAG, "{} is {}, which is negative", argument, shown(tag));
}

void reject_truncation(const Arrival& arrival, size_t capacity) {
  raise(MPI_ERR_TRUNCATE,
        "the message from rank {} with tag {} has {} bytes, but the buffer holds {}",
        arrival.source, arrival.tag, arrival.bytes, capacity);
}

void reject_failed_transfer() {
  raise(MPI_ERR_OTHER, "the peer finalized or disconnected before the message had moved");
}

}  // namespace plumb::mpi
