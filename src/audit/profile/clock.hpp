#pragma once

#include <algorithm>

#include "device/platform/clock.hpp"

namespace plumb::audit {

// The time that ranks tell each other. Hosts' clocks start apart and drift, so a rank that hears of
// a time still to come sets its own forward (Lamport). They then differ by about a message's
// latency.
class JobClock {
 public:
  // Each takes or gives a time of `now_nanoseconds`.
  int64_t to_job(int64_t own) const { return own + offset_; }
  int64_t from_job(int64_t heard, int64_t now) {
    offset_ = std::max(offset_, heard - now);
    return heard - offset_;
  }

 private:
  int64_t offset_ = 0;
};

}  // namespace plumb::audit
