#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace plumb {

// Picks among methods of moving bytes, by timing them as it goes. It is for methods whose order of
// merit differs between machines, or changes while a job runs. The choice is local, and never
// changes a result. The losers are tried again, ever more seldom while they go on losing.
template <uint32_t methods>
class Chooser {
 public:
  struct Turn {
    uint32_t method = 0;
    // The method is being tried although it is not thought the best.
    bool is_trial = false;
    bool is_worth_timing = false;
  };

  // A trial takes two turns, since the first pays for cold caches.
  Turn choose() {
    const uint32_t turn = turns_++;
    if (trials_ < methods) {
      trials_ += turn % 2;
      return {turn / 2, true, true};
    }
    if (turn < period_) return {best_, false, turn % 16 == 4};
    const uint32_t method = (best_ + 1 + trials_ % (methods - 1)) % methods;
    if (turn > period_) {
      ++trials_;
      turns_ = 0;
      period_ = std::min(2 * period_, longest_period);
    }
    return {method, true, true};
  }

  // Follows a fall at once and a rise slowly, since most rises are interruptions. A method with a
  // `handicap` must be so many times as fast to be preferred.
  void learn(Turn turn, size_t bytes, int64_t nanoseconds, float handicap = 1) {
    float& cost = costs_[turn.method];
    const float sample = handicap * static_cast<float>(nanoseconds) / static_cast<float>(bytes);
    cost = cost == 0 || sample < cost ? sample : cost + (std::min(sample, 2 * cost) - cost) / 4;
    const uint32_t before = best_;
    for (uint32_t method = 0; method < methods; ++method)
      if (costs_[method] != 0 && (costs_[method] < costs_[best_] || costs_[best_] == 0))
        best_ = method;
    if (best_ == before || trials_ < methods) return;
    turns_ = 0;
    period_ = shortest_period;
  }

 private:
  static constexpr uint32_t shortest_period = 16;
  static constexpr uint32_t longest_period = 512;

  std::array<float, methods> costs_{};  // nanoseconds a byte, or 0
  uint32_t best_ = 0;
  uint64_t trials_ = 0;
  // Since the last trial, and until the next.
  uint32_t turns_ = 0;
  uint32_t period_ = shortest_period;
};

}  // namespace plumb
