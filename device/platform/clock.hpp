#pragma once

#include <cstdint>

namespace plumb {

inline constexpr int64_t nanoseconds_per_second = 1'000'000'000;

// Monotonic time.
int64_t now_nanoseconds();

// Signals do not cut it short, and the thread cannot be cancelled in it.
void sleep_for(int64_t nanoseconds);

}  // namespace plumb
