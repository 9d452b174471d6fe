#pragma once

#include "src/mpi/dynamic/bridge.hpp"

namespace plumb::mpi {

// Collective over two groups that between them have members of several jobs. When it returns
// anywhere, every member of each can reach every member of the other, whose names are `theirs`.
// Hold the result until a communicator holds those jobs.
std::vector<Ref<const Job>> introduce_groups(Team team, int leader, LeaderLink& link,
                                             const std::vector<ProcessName>& theirs);

}  // namespace plumb::mpi
