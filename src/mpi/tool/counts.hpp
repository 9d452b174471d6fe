#pragma once

#include "src/mpi/base/object.hpp"

namespace plumb::mpi {

// What the application must free: each Kind of handle in order, then MPI_Alloc_mem's blocks.
inline constexpr size_t memory_kind = kinds;
inline constexpr size_t counted_kinds = kinds + 1;

// Such as "error handler" and "memory block".
std::string_view counted_name(size_t kind);
// How many this process holds now. Needs the library's lock.
int64_t live_count(size_t kind);

}  // namespace plumb::mpi
