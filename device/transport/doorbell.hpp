#pragma once

#include <atomic>
#include <cstdint>

#include "device/platform/futex.hpp"

namespace plumb {

// Where a waiting rank sleeps. It lies in shared memory when there are peers on the node.
//
// A ring's writer looks at `armed` after it publishes a packet, with no fence between, since a
// fence would slow every message. It can thus miss a rank that arms at that very moment, so every
// sleep has a time limit.
struct alignas(128) Doorbell {
  std::atomic<uint32_t> armed{0};
  // Hints, on a line of their own: the rank is spinning in a wait with nothing to do; it has given
  // up its processor.
  alignas(128) std::atomic<uint32_t> idle{0};
  std::atomic<uint32_t> away{0};

  template <std::memory_order order = std::memory_order_relaxed>
  void ring() {
    if (armed.load(order) != 0 && armed.exchange(0, std::memory_order_acq_rel) != 0) [[unlikely]]
      futex_wake(armed);
  }
};

}  // namespace plumb
