#pragma once

#include "device/collective/collectives.hpp"
#include "src/mpi/comm/party.hpp"

// This folder makes communicators from others. Here is what its constructors share.
namespace plumb::mpi {

// Collective over both groups of an intercommunicator.
inline void wait_for_all(Comm& comm) {
  Operation operation(comm.geometry(), Operation::internal);
  run_blocking(barrier(Team(operation)));
}

// A program that probes for messages until an MPI_Ibarrier completes may rely, as DOLFINx does, on
// other libraries' constructors to keep its next round from a rank that is still probing.
inline void begin_construction(Comm& parent) {
  announce_construction(parent, Operation::blocking);
  if (std::exchange(parent.had_nonblocking_barrier(), false)) [[unlikely]]
    wait_for_all(parent);
}

// Collective, but sends no message within the lease. Call it before anything that may fail on one
// rank alone, so that this rank stays in step with the others.
inline Grant next_grant(Comm& parent) {
  begin_construction(parent);
  Reservation reservation = parent.geometry().reserve();
  if (!reservation.is_ready()) [[unlikely]]
    run_blocking(reservation.wait());
  return reservation.grant();
}

// Local. An intracommunicator of some ranks of the parent's geometry; null if the caller is not
// one of them.
Ref<Comm> make_child(Comm& parent, const Grant& grant, const RankMap& ranks);

// Local. The first `first_size` of `members` are one group, and the rest the other.
Ref<Comm> make_intercomm(const Grant& grant, Ref<const ConnectionTable> members, int first_size,
                         const Comm& parent);

// Collective. Null for a negative colour.
Ref<Comm> split_comm(Comm& parent, int colour, int key);
Ref<Comm> split_intercomm(Comm& parent, int colour, int key);

// Collective over both groups of an intercommunicator: what each rank of the geometry gave.
template <class T>
std::vector<T> gather_from_all(Comm& comm, const T& mine) {
  Operation operation(comm.geometry(), Operation::internal);
  std::vector<T> all(comm.geometry().size());
  run_blocking(all_gather(Team(operation), Buffer::of(mine), {all.data(), all.size() * sizeof(T)}));
  return all;
}

// Collective. A duplicate for a file or window: no handle, attributes, hints or topology.
Ref<Comm> private_duplicate(Comm& parent);

}  // namespace plumb::mpi
