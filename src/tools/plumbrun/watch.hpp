#pragma once

#include <poll.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "device/platform/clock.hpp"

namespace plumb::launch {

constexpr int64_t millisecond = 1'000'000;
constexpr int64_t second = 1000 * millisecond;
constexpr int64_t no_deadline = INT64_MAX;

// What one turn of the launcher's loop waits for.
class Watch {
 public:
  void add(int descriptor, short events) { watched_.push_back({descriptor, events, 0}); }
  void wake_at(int64_t time) { deadline_ = std::min(deadline_, time); }

  void wait() {
    const int64_t left = std::clamp<int64_t>(deadline_ - now_nanoseconds(), 0, 3600 * second);
    const timespec limit{left / second, left % second};
    ppoll(watched_.data(), watched_.size(), &limit, nullptr);
    std::erase_if(watched_, [](const pollfd& one) { return one.revents == 0; });
  }
  bool fired(int descriptor) const {
    return std::any_of(watched_.begin(), watched_.end(),
                       [&](const pollfd& one) { return one.fd == descriptor; });
  }

 private:
  std::vector<pollfd> watched_;
  int64_t deadline_ = no_deadline;
};

}  // namespace plumb::launch
