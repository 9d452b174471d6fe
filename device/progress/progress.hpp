#pragma once

#include "device/message/messenger.hpp"
#include "device/platform/lock.hpp"
#include "device/progress/waiting_policy.hpp"
#include "device/progress/watch.hpp"

// This folder drives a device: it polls, runs what is ready, and decides how a caller waits.
namespace plumb {

// Told, under the lock and in the waiting thread, about waits in which nothing has moved.
class StallObserver {
 public:
  // Called between sleeps, at least every 50 ms. It may start messages, but must not wait.
  virtual void stalled(int64_t nanoseconds) = 0;
  // The wait that had stalled is over.
  virtual void resumed() = 0;

 protected:
  ~StallObserver() = default;
};

// Drives a device, and makes its callers wait: a waiting thread polls, then yields, then sleeps.
// Every call needs the lock, and may drop it for a while.
class Progress {
 public:
  Progress(const Settings& settings, Messenger& messenger, Lock& lock);

  // One round: transports, then ready coroutines and callbacks. True if anything moved.
  [[gnu::noinline]] bool advance() {
    const bool moved = messenger_.poll();
    if (!watches_.empty()) watches_.check(scheduler_);
    if (!scheduler_.run_ready() && !moved) return false;
    wake_threads();
    return true;
  }
  // The same for MPI_Test and its like, which callers spin on.
  bool advance_politely();

  template <class Condition>
  void wait_until(Condition condition) {
    if (condition()) return;
    Wait wait(*this);
    do wait.step();
    while (!condition());
  }
  void wait(const Signal& signal) {
    wait_until([&] { return signal.is_set(); });
  }
  // Runs a task to its end, and throws what it threw.
  void run(Task task) {
    task.start();
    wait_until([&] { return task.done(); });
    task.rethrow();
  }

  // For whoever ends another thread's wait from outside `advance`.
  void wake_threads() {
    if (sleepers_ != 0) doorbell_->ring();
  }

  // Messenger::try_take for a blocking call, which watches that one peer for a while. Other peers'
  // messages so stay in their rings, to be taken in turn with no copy between.
  template <class Use>
  bool take_soon(ProcessId from, const Envelope& pattern, Use use) {
    if (must_advance_first()) [[unlikely]]
      advance();
    for (int turn = 0;; ++turn) {
      const Taking taking = messenger_.try_take(from, pattern, policy_.looks_at_a_lane(), use);
      if (taking != Taking::not_yet) [[likely]]
        return taking == Taking::done;
      if (!linger(turn)) return false;
    }
  }

  // Waits a moment for a watch, without polling. False if it is time to suspend on it.
  bool see_soon(const Watch& watch);

  void use_doorbell(Doorbell* shared) {
    doorbell_ = shared ? shared : &own_doorbell_;
    messenger_.use_doorbell(*doorbell_);
  }
  WaitingPolicy& policy() { return policy_; }
  Watches& watches() { return watches_; }
  Lock& lock() { return lock_; }
  Doorbell& doorbell() { return *doorbell_; }
  void observe_stalls(StallObserver* observer) { observer_ = observer; }

 private:
  // Tells the other ranks on the node whether this one has time to share a copy.
  void set_idle(bool idle) { doorbell_->idle.store(idle ? 1 : 0, std::memory_order_relaxed); }
  class Away;
  void yield();
  // Each so many hurried calls advance, so that a run of lucky ones cannot starve other peers.
  bool must_advance_first() {
    return ++hurried_calls_ % 256 == 0 || !scheduler_.idle() || messenger_.has_backlog();
  }
  bool spin_for_partner();
  [[gnu::noinline]] bool linger(int turn);
  void relieve_when_due();

  class Wait {
   public:
    explicit Wait(Progress& progress) : progress_(progress) {}
    ~Wait() { end(); }
    void step();

   private:
    void rest();
    void sleep(int64_t idle_nanoseconds);
    void end();

    Progress& progress_;
    // These three count from when something last moved.
    uint64_t idle_rounds_ = 0;
    int yields_ = 0;
    int64_t idle_since_ = 0;
    int64_t next_sleep_ = 0;
    // It has asked to be woken, and has polled since.
    bool is_ready_to_sleep_ = false;
    bool stalled_ = false;
  };

  Messenger& messenger_;
  Scheduler& scheduler_;
  Lock& lock_;
  Watches watches_;
  Doorbell* doorbell_ = &own_doorbell_;
  StallObserver* observer_ = nullptr;
  WaitingPolicy policy_;
  uint32_t hurried_calls_ = 0;
  uint64_t fruitless_tests_ = 0;
  int64_t next_relief_ = 0;
  uint32_t armings_ = 0;
  int sleepers_ = 0;
  Doorbell own_doorbell_;
};

}  // namespace plumb
