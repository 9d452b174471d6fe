#pragma once

#include <algorithm>

#include "src/mpi/base/argument.hpp"
#include "src/mpi/construction/construction.hpp"

// This folder has the three kinds of topology, none of which reorders ranks. They share this.
namespace plumb::mpi {

template <class T>
const T& topology_of(const Comm& comm) {
  if (!comm.topology() || comm.topology()->type() != T::own_type)
    raise(MPI_ERR_TOPOLOGY, "comm has no {} topology", T::description);
  return static_cast<const T&>(*comm.topology());
}

// No rank returns before all have called, as in other libraries. Applications rely on that: DOLFINx
// has nothing else between two rounds of probing for messages with one tag.
inline Grant begin_topology(Comm& comm) {
  comm.require_intra();
  const Grant grant = next_grant(comm);
  wait_for_all(comm);
  return grant;
}

inline void check_node(int rank, int nodes, const char* argument) {
  if (rank < 0 || rank >= nodes)
    raise(MPI_ERR_RANK, "{} names rank {}, but the topology has {} ranks", argument, rank, nodes);
}

// Each is a rank of the topology, or MPI_PROC_NULL.
inline std::vector<int> given_nodes(const Front& front, const int* given, int64_t count, int nodes,
                                    const char* argument) {
  std::vector<int> ranks;
  for (const int rank : checked_array(given, count, argument)) {
    ranks.push_back(front.to_core(peer_set, rank));
    if (ranks.back() != MPI_PROC_NULL) check_node(rank, nodes, argument);
  }
  return ranks;
}

// As many as there is room for.
inline void copy_out(const Front& front, std::span<const int> values, int* into, int room,
                     const char* argument) {
  const std::span<int> part =
      checked_array(into, std::min<int64_t>(room, std::ssize(values)), argument);
  for (size_t index = 0; index < part.size(); ++index) part[index] = front.from_core(values[index]);
}

}  // namespace plumb::mpi
