#pragma once

#include <atomic>
#include <utility>

#include "device/core/scheduler.hpp"

namespace plumb {

class Watches;

// Awaits a counter in shared memory, until it has reached `target`. Counters may wrap.
class [[nodiscard]] Watch : Resumption, public ListNode<Watch> {
 public:
  // `wants_waking` is set before this rank sleeps. Whoever moves the counter then wakes it.
  Watch(Watches& watches, const std::atomic<uint64_t>& counter, uint64_t target,
        std::atomic<uint32_t>& wants_waking)
      : watches_(watches), counter_(counter), target_(target), wants_waking_(wants_waking) {}

  bool await_ready() const { return has_arrived(); }
  bool has_arrived() const {
    return static_cast<int64_t>(counter_.load(std::memory_order_acquire) - target_) >= 0;
  }
  void await_suspend(std::coroutine_handle<TaskPromise> suspended);
  void await_resume() const {}

 private:
  friend class Watches;

  Watches& watches_;
  const std::atomic<uint64_t>& counter_;
  uint64_t target_;
  std::atomic<uint32_t>& wants_waking_;
};

// A device's suspended watches.
class Watches {
 public:
  bool empty() const { return pending_.empty(); }
  // Schedules those whose counters have arrived.
  void check(Scheduler& scheduler) {
    for (Watch* next = pending_.first(); next;) {
      Watch& watch = *std::exchange(next, pending_.after(*next));
      if (!watch.has_arrived()) continue;
      watch.ListNode<Watch>::unlink();
      scheduler.defer(watch);
    }
  }
  // Before a sleep, and before the last check.
  void ask_to_be_woken() {
    for (Watch* watch = pending_.first(); watch; watch = pending_.after(*watch))
      if (watch->wants_waking_.load() == 0) watch->wants_waking_.store(1);
  }

 private:
  friend class Watch;
  List<Watch, Watch> pending_;
};

inline void Watch::await_suspend(std::coroutine_handle<TaskPromise> suspended) {
  coroutine = suspended;
  watches_.pending_.push_back(*this);
}

}  // namespace plumb
