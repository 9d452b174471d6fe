#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

#include "device/platform/futex.hpp"

namespace plumb::ofi {

// A thread that calls `tick` again and again; each call returns the nanoseconds until the next.
class Ticker {
 public:
  explicit Ticker(std::function<int64_t()> tick) {
    // The application's signals must go to its own threads.
    const SignalsBlocked blocked;
    thread_ = std::thread([this, tick = std::move(tick)] {
      pthread_setname_np(pthread_self(), "plumb-network");
      while (order_.exchange(rest) != stop) futex_wait(order_, rest, tick());
    });
  }
  ~Ticker() {
    give(stop);
    thread_.join();
  }

  void tick_now() { give(hurry); }

 private:
  enum Order : uint32_t { rest, hurry, stop };
  struct SignalsBlocked {
    SignalsBlocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    sigset_t before;
  };

  void give(Order order) {
    order_ = order;
    futex_wake(order_);
  }

  std::atomic<uint32_t> order_{rest};
  std::thread thread_;
};

}  // namespace plumb::ofi
