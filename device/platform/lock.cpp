#include "device/platform/lock.hpp"

#include <sched.h>

#include "device/platform/futex.hpp"
#include "device/platform/processor.hpp"

namespace plumb {

// No holder blocks, so waiters poll. That leaves unlock a plain store, with nobody to wake.
void Lock::lock_contended() {
  constexpr int spins = 64;
  constexpr int yields = 256;
  constexpr int64_t nap_nanoseconds = 50'000;
  waiters_.fetch_add(1, std::memory_order_relaxed);
  for (int tries = 0; holder_.load(std::memory_order_relaxed) || !try_lock();) {
    if (tries >= spins + yields)
      sleep_for(nap_nanoseconds);
    else if (++tries > spins)
      sched_yield();
    else
      relax_processor();
  }
  waiters_.fetch_sub(1, std::memory_order_relaxed);
}

}  // namespace plumb
