#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/runtime/runtime.hpp"

// Communicators as the audit sees them.
namespace plumb::mpi {

// Such as `MPI_COMM_WORLD`, `communicator "rows"` and `an unnamed communicator of 4 ranks`.
std::string label_of(const Object& object);

Party party_of(const Comm& comm);

// A call that makes a communicator from `parent`, and is collective over it, is starting.
inline void announce_construction(Comm& parent, Operation::Form form) {
  if (!collective_events) [[likely]]
    return;
  parent.geometry();
  collective_events->constructing(party_of(parent), form);
}

}  // namespace plumb::mpi
