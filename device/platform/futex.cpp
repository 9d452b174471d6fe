#include "device/platform/futex.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "device/platform/clock.hpp"

namespace plumb {

void futex_wait(std::atomic<uint32_t>& word, uint32_t expected, int64_t nanoseconds) {
  const timespec timeout{nanoseconds / nanoseconds_per_second,
                         nanoseconds % nanoseconds_per_second};
  syscall(SYS_futex, &word, FUTEX_WAIT, expected, &timeout, nullptr, 0);
}

void futex_wake(std::atomic<uint32_t>& word, int waiters) {
  syscall(SYS_futex, &word, FUTEX_WAKE, waiters, nullptr, nullptr, 0);
}

}  // namespace plumb
