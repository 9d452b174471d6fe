#pragma once

#include "src/mpi/dynamic/bridge.hpp"
#include "src/mpi/dynamic/port.hpp"

namespace plumb::mpi {

// Collective: the intercommunicator to the group at the other end of the stream that `open` gives.
// Only the root calls `open`.
template <class Open>
Ref<Comm> meet_over_stream(Comm& comm, int root, Open open) {
  struct StreamLeaderLink final : LeaderLink {
    explicit StreamLeaderLink(Open& opener) : open(opener) {}
    std::string exchange(const std::string& mine) override {
      if (!stream) stream.emplace(open());
      return exchange_over(*stream, mine);
    }
    Open& open;
    std::optional<Stream> stream;
  } link(open);
  return bridge_groups(comm, root, link);
}

inline void check_meeting_root(const Comm& comm, int root) {
  comm.require_intra();
  if (root < 0 || root >= comm.size())
    raise(MPI_ERR_ROOT, "root is {}, but the communicator has {} ranks", root, comm.size());
}

}  // namespace plumb::mpi
