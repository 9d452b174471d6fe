#pragma once

#include <coroutine>
#include <cstdint>

#include "device/core/list.hpp"

namespace plumb {

// Something to do later, from the progress engine. Destroying it takes it off the queue.
class Work : public ListNode<Work> {
 public:
  virtual void run() = 0;

 protected:
  ~Work() = default;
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
  bool run_ready() {
    if (idle()) return false;
    while (Work* work = later_.pop_front()) ready_.push_back(*work);
    while (Work* work = ready_.pop_front()) work->run();
    return true;
  }

 private:
  friend class Signal;
  uint32_t signals_set_ = 0;
  List<Work, Work> ready_;
  List<Work, Work> later_;
};

// Set once when something has happened. Any number of coroutines may `co_await` it.
class Signal {
 public:
  bool is_set() const { return set_; }
  bool is_awaited() const { return !waiters_.empty(); }
  // For two signals that are set. The count wraps, so it errs for those set very long apart.
  bool was_set_before(const Signal& other) const {
    return static_cast<int32_t>(order_ - other.order_) < 0;
  }
  void set(Scheduler& scheduler) {
    set_ = true;
    order_ = ++scheduler.signals_set_;
    while (Work* waiter = waiters_.pop_front()) scheduler.defer(*waiter);
  }
  void clear() { set_ = false; }
  // `work` is deferred when the signal is set, which it must not be yet.
  void then(Work& work) { waiters_.push_back(work); }

  class Awaiter final : Work {
   public:
    explicit Awaiter(Signal& signal) : signal_(signal) {}
    bool await_ready() const { return signal_.is_set(); }
    void await_suspend(std::coroutine_handle<> coroutine) {
      coroutine_ = coroutine;
      signal_.then(*this);
    }
    void await_resume() const {}

   private:
    void run() override { coroutine_.resume(); }
    Signal& signal_;
    std::coroutine_handle<> coroutine_;
  };
  Awaiter operator co_await() { return Awaiter(*this); }

 private:
  bool set_ = false;
  uint32_t order_ = 0;
  List<Work, Work> waiters_;
};

}  // namespace plumb
