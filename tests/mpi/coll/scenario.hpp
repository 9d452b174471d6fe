#pragma once

#include "tests/mpi/coll/forms.hpp"
#include "tests/mpi/coll/integers.hpp"

namespace plumb::test {

// One way of calling the collectives, on an intra- or an intercommunicator.
struct Scenario {
  MPI_Comm comm = MPI_COMM_WORLD;
  Form form = Form::blocking;
  Style send = Style::plain;
  Style receive = Style::plain;
  // Ints in a block; even. Where blocks may vary, some have none and some twice as many.
  int length = 2;
  bool in_place = false;
  // In the rooted calls on an intercommunicator: this group has the root.
  bool has_root = true;
};

// Runs each collective that the communicator admits, and checks its result.
void check_every_collective(const Scenario& scenario);

}  // namespace plumb::test
