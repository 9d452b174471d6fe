#pragma once

#include "src/mpi/window/delegation_runner.hpp"

namespace plumb::mpi {

// The short messages by which a window's ranks on one node get each other's attention. A notice
// holds the DelegationRange of its sender's new delegations. An empty one merely wakes its
// receiver.
class Notices {
 public:
  Notices(ControlChannel channel, const NodeArea& area);

  // False if there is no room, in which case the rank has packets to wake it anyway.
  bool send(int rank, const Buffer& range = {});
  // Collective. Waits for the notices that are on their way here.
  void close(Comm& comm);
  Pool& pool() const { return channel_.pool(); }

 private:
  Task serve();

  ControlChannel channel_;
  const NodeArea& area_;
  DelegationRunner runner_;
  std::vector<uint64_t> sent_;  // by rank; empty until the first notice
  Task task_;
};

}  // namespace plumb::mpi
