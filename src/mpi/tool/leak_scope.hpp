#pragma once

#include <cstddef>
#include <cstdint>

// What plumb_leak_mark and plumb_leaks_since of <plumb/audit.h> do. Both need the lock.
namespace plumb::mpi {

uint64_t mark_leak_scope();
int64_t leaks_since(uint64_t mark, char* report, size_t size);

}  // namespace plumb::mpi
