#include "device/progress/sleepers.hpp"

#include <algorithm>

#include "device/platform/futex.hpp"
#include "device/platform/processor.hpp"

namespace plumb {

Sleeper::Sleeper(std::span<const Signal* const> signals) : alarms_(signals.size()) {
  for (size_t index = 0; index < signals.size(); ++index) {
    alarms_[index].sleeper = this;
    if (signals[index]->is_set())
      is_woken_ = 1;
    else
      signals[index]->then(alarms_[index]);
  }
}

void Sleeper::nap(int64_t nanoseconds, Lock& lock) {
  const Unlocked unlocked(lock);
  futex_wait(is_woken_, 0, nanoseconds);
}

void Sleeper::wake() {
  if (is_woken_.exchange(1, std::memory_order_relaxed) != 0) return;
  if (doorbell_)
    doorbell_->ring();
  else
    futex_wake(is_woken_);
}

bool Sleepers::has_watch() const {
  const std::lock_guard guard(on_watch_mutex_);
  return !on_watch_.empty();
}

bool Sleepers::is_another_thread_on_watch() const {
  const std::lock_guard guard(on_watch_mutex_);
  return std::ranges::count(on_watch_, std::this_thread::get_id()) != std::ssize(on_watch_);
}

void Sleepers::take_watch() {
  const std::lock_guard guard(on_watch_mutex_);
  on_watch_.push_back(std::this_thread::get_id());
}

// Each arming has its own value, so that a thread cannot mistake another's for its own.
void Sleepers::arm(Doorbell& doorbell) {
  if (!doorbell.is_armed_by_waiter()) doorbell.armed.store(++armings_ << 1 | 1);
}

void Sleepers::sleep_on(Doorbell& doorbell, uint32_t arming, Sleeper& sleeper, int64_t nanoseconds,
                        Lock& lock) {
  if (sleeper.is_woken_.load(std::memory_order_relaxed) != 0 || arming % 2 == 0) return;
  const int blind = sleeper.alarms_.empty() ? 1 : 0;
  sleeper.doorbell_ = &doorbell;
  ++on_doorbell_;
  without_signals_ += blind;
  {
    const Unlocked unlocked(lock);
    futex_wait(doorbell.armed, arming, nanoseconds);
  }
  without_signals_ -= blind;
  --on_doorbell_;
}

void Sleepers::park(Sleeper& sleeper, int64_t nanoseconds, Lock& lock) {
  parked_.push_back(sleeper);
  sleeper.nap(nanoseconds, lock);
  sleeper.unlink();
}

void Sleepers::leave(bool was_on_watch, Doorbell& doorbell) {
  const std::lock_guard guard(on_watch_mutex_);
  if (was_on_watch) on_watch_.erase(std::ranges::find(on_watch_, std::this_thread::get_id()));
  if (on_doorbell_ == 0 && doorbell.is_armed_by_waiter())
    doorbell.armed.store(0, std::memory_order_relaxed);
  if (on_watch_.empty() && !parked_.empty()) parked_.first()->wake();
}

void settle_arming() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  // Time for the stores of a peer that has just missed it to arrive.
  for (int spin = 0; spin < 8; ++spin) relax_processor();
}

}  // namespace plumb
