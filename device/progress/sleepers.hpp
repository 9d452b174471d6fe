#pragma once

#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "device/core/scheduler.hpp"
#include "device/platform/lock.hpp"
#include "device/transport/doorbell.hpp"

namespace plumb {

// One thread, for one sleep. Any of its signals wakes it as soon as it is set.
class Sleeper : public ListNode<Sleeper> {
 public:
  explicit Sleeper(std::span<const Signal* const> signals);

  // Sleeps, without the lock, until it is woken or the time has passed.
  void nap(int64_t nanoseconds, Lock& lock);
  void wake();

 private:
  friend class Sleepers;
  struct Alarm final : Work {
    void signalled(Scheduler& /*scheduler*/) override { sleeper->wake(); }
    void run() override {}
    Sleeper* sleeper = nullptr;
  };

  std::vector<Alarm> alarms_;
  std::atomic<uint32_t> is_woken_{0};
  // If it sleeps there, and not on `is_woken_`.
  Doorbell* doorbell_ = nullptr;
};

// The threads of a device that sleep in a wait. Those on watch hear the doorbell, and poll. A
// thread that knows its signals is parked instead if another is on watch, and then costs the others
// nothing.
class Sleepers {
 public:
  // These need any shard's lock.
  bool any_on_doorbell() const { return on_doorbell_ != 0; }
  bool any_without_signals() const { return without_signals_ != 0; }
  bool has_watch() const;
  // A wait inside a callback cannot rely on the wait around it, which does not poll meanwhile.
  bool is_another_thread_on_watch() const;
  // A wait that has slept is over. If none is left on watch, a parked one is woken to take it.
  void leave(bool was_on_watch, Doorbell& doorbell);

  // These need the whole lock, and the last two drop it.
  void take_watch();
  void arm(Doorbell& doorbell);
  void sleep_on(Doorbell& doorbell, uint32_t arming, Sleeper& sleeper, int64_t nanoseconds,
                Lock& lock);
  void park(Sleeper& sleeper, int64_t nanoseconds, Lock& lock);

 private:
  List<Sleeper, Sleeper> parked_;
  // A thread for each wait on watch. Waits in different shards may leave at once.
  std::vector<std::thread::id> on_watch_;
  mutable std::mutex on_watch_mutex_;
  int on_doorbell_ = 0;
  int without_signals_ = 0;
  uint32_t armings_ = 0;
};

// Between arming a doorbell and the last poll before the sleep.
void settle_arming();

}  // namespace plumb
