#pragma once

#include <cstdint>

namespace plumb {

// The processor that falls to one rank when a node's ranks outnumber the processors and are dealt
// round them. It binds nobody. Ranks that yield all look busy to the kernel, which so leaves them
// in uneven heaps, and leaves neighbours where they cannot run together.
class PreferredProcessor {
 public:
  PreferredProcessor() = default;
  PreferredProcessor(int place, int ranks) : place_(place), ranks_(ranks) {}

  // Now and then, moves the calling thread to its processor. The kernel may move it on.
  void move_when_due(int64_t now) {
    if (ranks_ != 0 && now >= next_move_) move(now);
  }

 private:
  void move(int64_t now);

  int place_ = 0;
  int ranks_ = 0;
  int64_t next_move_ = 0;
};

}  // namespace plumb
