#pragma once

#include "src/instance/loan.hpp"
#include "src/mpi/base/handle.hpp"

namespace plumb::mpi {

// For <plumb/mpi.hpp>, which holds the lock.
void lend_geometry(CommHandle handle, GeometryLoan& loan);

}  // namespace plumb::mpi
