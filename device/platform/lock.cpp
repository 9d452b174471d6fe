#include "device/platform/lock.hpp"

#include <linux/membarrier.h>
#include <unistd.h>

#include <utility>

#include "device/platform/clock.hpp"
#include "device/platform/processor.hpp"

namespace plumb {
namespace {

// What the exchanges of so many turns cost is several times what one revocation does.
constexpr uint32_t turns_that_earn_bias = 4096;

// A fact about the process, and no state of a device.
constinit std::atomic<bool> can_revoke_bias = false;

}  // namespace

void Lock::prepare_process() {
  if ((__libc_single_threaded || !__GLIBC_PREREQ(2, 32)) && !can_revoke_bias)
    can_revoke_bias = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

// No holder blocks, so waiters poll. That leaves unlock a plain store, with nobody to wake. They
// look ever more seldom, so that two busy threads hand the lock's data over seldom too.
template <class Condition>
void Lock::wait_until(Condition condition) {
  if (condition()) return;
  constexpr int spins = 7;
  constexpr int yields = 256;
  constexpr int64_t nap_nanoseconds = 50'000;
  waiters_.fetch_add(1, std::memory_order_relaxed);
  int tries = 0;
  do {
    if (tries >= spins + yields)
      sleep_for(nap_nanoseconds);
    else if (++tries > spins)
      yield_processor();
    else
      for (int pause = 0; pause < 1 << tries; ++pause) relax_processor();
  } while (!condition());
  waiters_.fetch_sub(1, std::memory_order_relaxed);
}

void Lock::lock_by_exchange() {
  wait_until([this] {
    const void* nobody = nullptr;
    return !holder_.load(std::memory_order_relaxed) &&
           holder_.compare_exchange_strong(nobody, this_thread(), std::memory_order_acquire);
  });
  if (is_biased_.load(std::memory_order_relaxed)) [[unlikely]]
    revoke_bias();
  streak_ = std::exchange(last_holder_, this_thread()) == this_thread() ? streak_ + 1 : 0;
  for (Lock* part = first_part_.load(std::memory_order_relaxed); part; part = part->next_part_)
    part->lock_by_exchange();
}

void Lock::revoke_bias() {
  is_biased_.store(false, std::memory_order_relaxed);
  // If a filter has come to deny the call, time drains the owner's stores as well.
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) {
    can_revoke_bias = false;
    sleep_for(10'000'000);
  }
  wait_until([this] { return !owner_is_inside_.load(std::memory_order_acquire); });
}

void Lock::unlock_by_exchange() {
  for (Lock* part = first_part_.load(std::memory_order_relaxed); part; part = part->next_part_) {
    // A part is earned only by those who take it alone.
    part->streak_ = 0;
    part->unlock_by_exchange();
  }
  if (streak_ >= turns_that_earn_bias) [[unlikely]] {
    streak_ = 0;
    const void* owner = owner_.load(std::memory_order_relaxed);
    // The owner never changes: an earlier one might be just about to store to its flag.
    if ((!owner || owner == this_thread()) && !has_parts() && can_revoke_bias) {
      owner_.store(this_thread(), std::memory_order_relaxed);
      is_biased_.store(true, std::memory_order_relaxed);
    }
  }
  holder_.store(nullptr, std::memory_order_release);
}

Lock* Lock::find_part_held_here() const {
  Lock* part = first_part_.load(std::memory_order_acquire);
  while (part && !part->is_itself_held_here()) part = part->next_part_;
  return part;
}

bool Lock::try_add_part(Lock& part) {
  if (holder_.load(std::memory_order_relaxed) != this_thread()) return false;
  // It will not be biased again, and its owner need not try.
  owner_.store(nullptr, std::memory_order_relaxed);
  part.lock_by_exchange();
  part.next_part_ = first_part_.load(std::memory_order_relaxed);
  first_part_.store(&part, std::memory_order_release);
  return true;
}

void Lock::remove_parts() { first_part_.store(nullptr, std::memory_order_relaxed); }

}  // namespace plumb
