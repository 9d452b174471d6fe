#pragma once

#include <atomic>
#include <cstdint>

#include "device/platform/futex.hpp"

namespace plumb {

// Where a process's waiting threads and its helper thread sleep. It lies in shared memory when
// there are peers on the node.
//
// A ring's writer looks at `armed` after it publishes a packet, with no fence between, since a
// fence would slow every message. It can thus miss a rank that arms at that very moment, so every
// sleep has a time limit.
struct alignas(128) Doorbell {
  // Waiting threads arm it with odd numbers, and sleep on `armed` itself.
  static constexpr uint32_t for_helper = 2;
  std::atomic<uint32_t> armed{0};
  // The helper sleeps on this.
  std::atomic<uint32_t> helper_calls{0};

  bool is_armed_by_waiter() const { return armed.load(std::memory_order_relaxed) % 2 == 1; }
  template <std::memory_order order = std::memory_order_relaxed>
  void ring() {
    if (armed.load(order) != 0) [[unlikely]]
      wake();
  }
  void call_helper() {
    helper_calls.fetch_add(1, std::memory_order_release);
    futex_wake(helper_calls);
  }

 private:
  [[gnu::noinline]] void wake() {
    const uint32_t arming = armed.exchange(0, std::memory_order_acq_rel);
    if (arming == for_helper)
      call_helper();
    else if (arming != 0)
      futex_wake(armed);
  }
};

// What one shard of a rank is doing, as a hint to its peers on the node.
struct alignas(128) Presence {
  // It is spinning in a wait with nothing to do.
  std::atomic<uint32_t> idle{0};
  // It has given up its processor.
  std::atomic<uint32_t> away{0};
  // Whether it has work under way that none of the application's threads is waiting for.
  enum Work : uint32_t { attended, left_without_helper, unattended, left_to_helper };
  std::atomic<Work> work{attended};

  // By a peer that has waited for it.
  void summon_helper(Doorbell& doorbell) {
    Work expected = unattended;
    if (work.load(std::memory_order_relaxed) == unattended &&
        work.compare_exchange_strong(expected, left_to_helper, std::memory_order_relaxed))
      doorbell.call_helper();
  }
};

}  // namespace plumb
