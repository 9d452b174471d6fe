#pragma once

#include "src/mpi/coll/arguments.hpp"
#include "src/mpi/comm/comm.hpp"

// This folder checks a collective's arguments, and runs the device's algorithm for it.
//
// The three forms of every collective. A call that is refused for its arguments takes no place in
// the communicator's order of calls.
namespace plumb::mpi {

[[gnu::noinline]] void perform_collective(Comm& comm, const Arguments& arguments);
void start_collective(Comm& comm, RequestHandle& request, const Arguments& arguments);
void init_collective(Comm& comm, const Info* info, RequestHandle& request,
                     const Arguments& arguments);

}  // namespace plumb::mpi
