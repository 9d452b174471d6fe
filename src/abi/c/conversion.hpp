#pragma once

#include "src/mpi/base/object.hpp"

namespace plumb::mpi {

// An invalid handle converts to an invalid handle: -1, or a null pointer.
MPI_Fint to_fortran(Kind kind, const void* handle);
void* from_fortran(Kind kind, MPI_Fint handle);

}  // namespace plumb::mpi
