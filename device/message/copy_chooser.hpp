#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace plumb {

// The kernel's copies, or the rings. Which is faster differs by a factor of two, in either
// direction, between processors and kernels, and with size; so a receiver times them as it goes.
// The choice is local, and never changes a result.
class CopyChooser {
 public:
  enum Way : uint8_t { direct_copy, stream };

  Way choose(size_t bytes) {
    Record& record = record_for(bytes);
    const uint32_t turn = record.turns++;
    if (turn < first_trials) return static_cast<Way>(turn / 2 % 2);
    const bool best_is_stream = record.cost[stream] < record.cost[direct_copy];
    // Two turns at a time, since the first pays for cold caches.
    const bool retry = turn % retry_period >= retry_period - 2;
    return best_is_stream != retry ? stream : direct_copy;
  }

  // Follows a fall at once and a rise slowly, since most rises are interruptions.
  void learn(size_t bytes, Way way, int64_t nanoseconds) {
    float& cost = record_for(bytes).cost[way];
    const float sample = static_cast<float>(nanoseconds) / static_cast<float>(bytes);
    cost = cost == 0 || sample < cost ? sample : cost + (std::min(sample, 2 * cost) - cost) / 8;
  }

 private:
  static constexpr uint32_t first_trials = 4;
  static constexpr uint32_t retry_period = 64;
  struct Record {
    float cost[2] = {};  // nanoseconds a byte
    uint32_t turns = 0;
  };
  // By powers of two, from 16 KiB to 64 MiB.
  Record& record_for(size_t bytes) {
    return records_[std::min<size_t>(std::bit_width(bytes >> 15), records_.size() - 1)];
  }
  std::array<Record, 13> records_;
};

}  // namespace plumb
