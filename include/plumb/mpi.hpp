// The device's API on an MPI communicator. Link both libplumb and Plumb's libmpi.
#pragma once

#include <mpi.h>

#include "plumb/geometry.hpp"

#pragma GCC visibility push(default)

// In libmpi, for the function below. It fills in `loan`, whose type is the libraries' own.
extern "C" void plumb_lend_geometry(MPI_Comm comm, void* loan);

namespace plumb::v1 {

Geometry borrow_geometry(void (*lend)(const void* comm, void* loan), const void* comm);

// Local. The geometry under an intracommunicator: one context ID, one space of messages, and one
// order of collectives, each of which all ranks call through the same library. The communicator
// lasts for as long as this does, even if its handle is freed, and to destroy this only lets go of
// it. MPI_Finalize lets collectives that have callbacks end, and takes back this and all that was
// made from it. A callback's exception is printed.
inline Geometry geometry_of(MPI_Comm comm) {
  const auto lend = [](const void* handle, void* loan) {
    plumb_lend_geometry(*static_cast<const MPI_Comm*>(handle), loan);
  };
  return borrow_geometry(lend, &comm);
}

}  // namespace plumb::v1
#pragma GCC visibility pop
