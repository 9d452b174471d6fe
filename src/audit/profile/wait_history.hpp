#pragma once

#include <array>
#include <cstdint>

namespace plumb::audit {

// A rank of another job, or none.
inline constexpr int unknown_rank = -1;

// What a rank can say for being late: since it was last in step with the listener, it has itself
// waited so long, mostly because of that rank.
struct Excuse {
  int64_t waited = 0;
  int64_t cause = unknown_rank;
};

// A moment, and how long the rank had waited in all by then.
struct Mark {
  int64_t time = 0;
  int64_t waited = 0;
};

// A rank's latest waits, and their causes.
class WaitHistory {
 public:
  int64_t total() const { return total_; }
  void add(int cause, int64_t nanoseconds);
  // For the waits since the total was `waited`. Those that `listener` caused excuse nothing.
  Excuse since(int64_t waited, int listener) const;

 private:
  // A stretch of the total.
  struct Run {
    int cause = unknown_rank;
    int64_t start = 0;
    int64_t end = 0;
  };

  int64_t total_ = 0;
  // The latest first.
  std::array<Run, 12> runs_;
};

}  // namespace plumb::audit
