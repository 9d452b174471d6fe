#include "device/platform/futex.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace plumb {

constexpr int64_t nanoseconds_per_second = 1'000'000'000;

void futex_wait(std::atomic<uint32_t>& word, uint32_t expected, int64_t nanoseconds) {
  const timespec timeout{nanoseconds / nanoseconds_per_second,
                         nanoseconds % nanoseconds_per_second};
  syscall(SYS_futex, &word, FUTEX_WAIT, expected, &timeout, nullptr, 0);
}

void futex_wake(std::atomic<uint32_t>& word, int waiters) {
  syscall(SYS_futex, &word, FUTEX_WAKE, waiters, nullptr, nullptr, 0);
}

void sleep_for(int64_t nanoseconds) {
  std::atomic<uint32_t> never_woken{0};
  const int64_t end = now_nanoseconds() + nanoseconds;
  for (int64_t left = nanoseconds; left > 0; left = end - now_nanoseconds())
    futex_wait(never_woken, 0, left);
}

int64_t now_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * nanoseconds_per_second + time.tv_nsec;
}

}  // namespace plumb
