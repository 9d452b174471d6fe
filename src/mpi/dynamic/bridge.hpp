#pragma once

#include <string>

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/dynamic/wire.hpp"

// This folder joins two groups, of one job or several: MPI_Intercomm_create, ports and spawning.
namespace plumb::mpi {

// How one group's leader talks to the other's. It is used on the leader alone, and whatever it
// throws is raised on the whole group.
class LeaderLink {
 public:
  // Sends `mine`, and returns what the other leader sent.
  virtual std::string exchange(const std::string& mine) = 0;

 protected:
  ~LeaderLink() = default;
};

// Collective over `local`, and over the group of the other leader: the intercommunicator between
// the two. They may belong to jobs that have not met.
Ref<Comm> bridge_groups(Comm& local, int leader, LeaderLink& link);

// The leader exchanges `mine`, and its whole team learns the answer or the failure.
WireReader exchange_via_leader(Team team, int leader, LeaderLink& link, const WireWriter& mine);

// An exchange with one rank of an operation's view.
std::string exchange_text(Operation& operation, int peer, const std::string& mine);

}  // namespace plumb::mpi
