#pragma once

#include "src/mpi/info/info.hpp"

namespace plumb::mpi::api {

void Alloc_mem(MPI_Aint size, Info* info, void* baseptr);
void Free_mem(void* base);

}  // namespace plumb::mpi::api
