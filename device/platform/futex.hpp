#pragma once

#include <atomic>
#include <cstdint>

namespace plumb {

// Sleeps while `word` holds `expected`, for at most the given time. It works across processes.
void futex_wait(std::atomic<uint32_t>& word, uint32_t expected, int64_t nanoseconds);
void futex_wake(std::atomic<uint32_t>& word, int waiters = INT32_MAX);

// Monotonic time.
int64_t now_nanoseconds();

inline void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace plumb
