#include "device/platform/clock.hpp"

#include <ctime>

#include "device/platform/futex.hpp"

namespace plumb {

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
