#pragma once

#include "src/mpi/info/info.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi::api {

void Alloc_mem(int64_t size, Info* info, void* baseptr);
void Free_mem(void* base);

}  // namespace plumb::mpi::api

namespace plumb::mpi {

std::unique_ptr<Chapter> open_block_source();

}  // namespace plumb::mpi
