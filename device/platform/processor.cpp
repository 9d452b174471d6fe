#include "device/platform/processor.hpp"

#include <algorithm>
#include <cstddef>

#include "device/platform/futex.hpp"

namespace plumb {

#if defined(__x86_64__)
namespace {

// The best of a few copies, to an address that is `skew` bytes out of line with the source.
int64_t time_string_move(size_t skew) {
  constexpr size_t bytes = 8192;
  alignas(64) char memory[2 * bytes + 64] = {};
  int64_t best = INT64_MAX;
  for (int trial = 0; trial < 6; ++trial) {
    const int64_t start = now_nanoseconds();
    for (int repeat = 0; repeat < 4; ++repeat) {
      const char* from = memory;
      char* to = memory + bytes + skew;
      size_t count = bytes;
      asm volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(count) : : "memory");
    }
    best = std::min(best, now_nanoseconds() - start);
  }
  return best;
}

}  // namespace

bool string_moves_are_quick() {
  // Threads that race here only measure twice.
  static std::atomic<int> known{-1};
  int is_quick = known.load(std::memory_order_relaxed);
  if (is_quick < 0) {
    is_quick = time_string_move(8) < 3 * time_string_move(0) ? 1 : 0;
    known.store(is_quick, std::memory_order_relaxed);
  }
  return is_quick != 0;
}
#else
bool string_moves_are_quick() { return true; }
#endif

}  // namespace plumb
