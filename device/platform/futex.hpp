#pragma once

#include <atomic>
#include <cstdint>

namespace plumb {

// Sleeps while `word` holds `expected`, for at most the given time. It works across processes.
void futex_wait(std::atomic<uint32_t>& word, uint32_t expected, int64_t nanoseconds);
void futex_wake(std::atomic<uint32_t>& word, int waiters = INT32_MAX);

}  // namespace plumb
