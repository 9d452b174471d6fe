#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "device/platform/clock.hpp"

namespace plumb::record {

// On standard error: redrawn in place on a terminal, and else a line every few seconds.
class ProgressBar {
 public:
  ~ProgressBar() { clear(); }

  void show(double fraction, std::string_view doing) {
    const double seconds = static_cast<double>(now_nanoseconds() - started_) / 1e9;
    if (seconds < last_shown_ + (on_terminal_ ? 0.1 : 5)) return;
    last_shown_ = seconds;
    const auto percent = static_cast<int>(100 * std::clamp(fraction, 0.0, 1.0));
    fmt::print(stderr, "[{:<25}] {:>3}% {:.0f} s, {}{}", std::string(percent / 4, '#'), percent,
               seconds, doing, on_terminal_ ? "\033[K\r" : "\n");
  }
  void clear() const {
    if (on_terminal_ && last_shown_ != 0) std::fputs("\033[K", stderr);
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  int64_t started_ = now_nanoseconds();
  double last_shown_ = 0;
};

}  // namespace plumb::record
