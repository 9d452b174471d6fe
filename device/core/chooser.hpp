#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace plumb {

// Picks between the usual way to move bytes and another, by timing both as it goes. It is for ways
// whose order of merit differs between machines, or changes while a job runs. The choice is local,
// and never changes a result.
class Chooser {
 public:
  struct Turn {
    bool takes_other;
    // The way is being tried although it is not thought the better.
    bool is_trial;
    bool is_worth_timing;
  };

  // The other way must be `margin` times as fast to be preferred.
  Turn choose(float margin = 1) {
    const uint32_t turn = turns_++;
    // Trials take two turns, since the first pays for cold caches.
    if (turn < first_trials) return {turn / 2 % 2 == 1, true, true};
    const bool is_trial = turn % trial_period >= trial_period - 2;
    return {(cost_[1] * margin < cost_[0]) != is_trial, is_trial, is_trial || turn % 8 == 4};
  }

  // Follows a fall at once and a rise slowly, since most rises are interruptions.
  void learn(Turn turn, size_t bytes, int64_t nanoseconds) {
    float& cost = cost_[turn.takes_other ? 1 : 0];
    const float sample = static_cast<float>(nanoseconds) / static_cast<float>(bytes);
    cost = cost == 0 || sample < cost ? sample : cost + (std::min(sample, 2 * cost) - cost) / 4;
  }

 private:
  static constexpr uint32_t first_trials = 4;
  static constexpr uint32_t trial_period = 64;

  float cost_[2] = {};  // nanoseconds a byte
  uint32_t turns_ = 0;
};

}  // namespace plumb
