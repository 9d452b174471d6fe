#include "device/platform/processor.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <vector>

#include "device/platform/clock.hpp"

namespace plumb {

namespace {

template <class Step>
int64_t best_time(int trials, Step step) {
  int64_t best = INT64_MAX;
  for (int trial = 0; trial < trials; ++trial) {
    const int64_t start = now_nanoseconds();
    step();
    best = std::min(best, now_nanoseconds() - start);
  }
  return best;
}

bool measure_string_moves() {
#if defined(__x86_64__)
  constexpr size_t bytes = 8192;
  alignas(64) char memory[2 * bytes + 64] = {};
  // To an address that is `skew` bytes out of line with the source.
  const auto time_moves = [&](size_t skew) {
    return best_time(6, [&] {
      for (int repeat = 0; repeat < 4; ++repeat) {
        const char* from = memory;
        char* to = memory + bytes + skew;
        size_t count = bytes;
        asm volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(count) : : "memory");
      }
    });
  };
  return time_moves(8) < 3 * time_moves(0);
#else
  return true;
#endif
}

bool measure_kernel_copies() {
  constexpr size_t bytes = 96 << 10;
  std::vector<char> memory(2 * bytes);
  const iovec from{memory.data(), bytes};
  const iovec to{memory.data() + bytes, bytes};
  const pid_t self = getpid();
  return best_time(3, [&] { process_vm_readv(self, &to, 1, &from, 1, 0); }) <
         3 * best_time(
                 3,
                 [&] {
                   std::memcpy(to.iov_base, from.iov_base, bytes);
                   asm volatile("" : : "r"(to.iov_base) : "memory");
                 });
}

}  // namespace

bool string_moves_are_quick() {
  static const bool are_quick = measure_string_moves();
  return are_quick;
}

bool kernel_copies_are_quick() {
  static const bool are_quick = string_moves_are_quick() && measure_kernel_copies();
  return are_quick;
}

}  // namespace plumb
