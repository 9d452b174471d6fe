#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace plumb {

// How often waiting ranks have given up each processor. A node's ranks share it, so that one which
// comes back from a long yield can tell a queue of other waiting ranks from a busy process.
class ProcessorTurns {
 public:
  // A count that is lost to another processor's does no harm.
  using Count = std::atomic<uint32_t>;
  Count& of(int processor) {
    return turns_[static_cast<unsigned>(processor) % turns_.size()].count;
  }

 private:
  struct alignas(64) Turns {
    Count count{0};
  };
  std::array<Turns, 512> turns_;
};

}  // namespace plumb
