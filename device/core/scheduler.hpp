#pragma once

#include <coroutine>
#include <cstdint>

#include "device/core/list.hpp"

namespace plumb {

class Scheduler;
class TaskPromise;

// Which threads may run a piece of work.
struct ThreadRule {
  // It touches nothing outside its own shard, so that shard's lock is enough.
  bool stays_in_shard = false;
  // It may call the application's functions, so it is not for the helper thread.
  bool needs_caller = false;
};

// Something to do later, from the progress engine. Destroying it takes it off the queue.
class Work : public ListNode<Work> {
 public:
  virtual void run() = 0;
  virtual ThreadRule thread_rule() const { return {}; }
  // The signal that it waited for has been set.
  virtual void signalled(Scheduler& scheduler);

 protected:
  ~Work() = default;
};

// Work that resumes a task. It has the rule of the outermost task that awaits that one.
class Resumption : public Work {
 public:
  void run() override { coroutine.resume(); }
  ThreadRule thread_rule() const final;

  std::coroutine_handle<TaskPromise> coroutine;

 protected:
  ~Resumption() = default;
};

// Coroutines and callbacks run only from here, never from inside a transport or the matching
// engine. They may therefore start messages, and drop the device's lock around user code.
class Scheduler {
 public:
  void defer(Work& work) { ready_.push_back(work); }
  // For work that puts itself back, and would otherwise keep one round from ending.
  void defer_to_next_round(Work& work) { later_.push_back(work); }
  // Changes whenever a signal is set.
  uint32_t signals_set() const { return signals_set_; }
  bool idle() const { return ready_.empty() && later_.empty(); }
  // One round, in which `run` gets each piece of work.
  template <class Run>
  void run_ready(Run run) {
    while (Work* work = later_.pop_front()) ready_.push_back(*work);
    while (Work* work = ready_.pop_front()) run(*work);
  }
  bool run_ready() {
    if (idle()) return false;
    run_ready([](Work& work) { work.run(); });
    return true;
  }

  // `co_await scheduler.next_round()` leaves the rest of a task to the progress engine.
  struct NextRound final : Resumption, std::suspend_always {
    explicit NextRound(Scheduler& owner) : scheduler(owner) {}
    void await_suspend(std::coroutine_handle<TaskPromise> suspended) {
      coroutine = suspended;
      scheduler.defer_to_next_round(*this);
    }
    Scheduler& scheduler;
  };
  NextRound next_round() { return NextRound(*this); }

 private:
  friend class Signal;
  uint32_t signals_set_ = 0;
  List<Work, Work> ready_;
  List<Work, Work> later_;
};

inline void Work::signalled(Scheduler& scheduler) { scheduler.defer(*this); }

// Set once when something has happened. Any number of coroutines may `co_await` it.
class Signal {
 public:
  bool is_set() const { return set_; }
  bool is_awaited() const { return !waiters_.empty(); }
  // Counts the signals that its scheduler had set, with this one.
  uint32_t order() const { return order_; }
  // For two signals that are set. The count wraps, so it errs for those set very long apart.
  bool was_set_before(const Signal& other) const {
    return static_cast<int32_t>(order_ - other.order_) < 0;
  }
  void set(Scheduler& scheduler) {
    set_ = true;
    order_ = ++scheduler.signals_set_;
    while (Work* waiter = waiters_.pop_front()) waiter->signalled(scheduler);
  }
  void clear() { set_ = false; }
  // `work` is deferred when the signal is set, which it must not be yet.
  void then(Work& work) const { waiters_.push_back(work); }

  class Awaiter final : Resumption {
   public:
    explicit Awaiter(Signal& signal) : signal_(signal) {}
    bool await_ready() const { return signal_.is_set(); }
    void await_suspend(std::coroutine_handle<TaskPromise> suspended) {
      coroutine = suspended;
      signal_.then(*this);
    }
    void await_resume() const {}

   private:
    Signal& signal_;
  };
  Awaiter operator co_await() { return Awaiter(*this); }

 private:
  bool set_ = false;
  uint32_t order_ = 0;
  mutable List<Work, Work> waiters_;
};

}  // namespace plumb
