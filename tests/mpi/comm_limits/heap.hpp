#pragma once

#include <cstdint>

// This program's operator new, which the library uses too, counts and can be made to fail.
namespace plumb::test::heap {

// With each block's header, as the C library lays them out.
extern int64_t live_bytes;
// So many more allocations succeed, and then all fail. Negative for no limit.
extern int64_t allowance;

}  // namespace plumb::test::heap
