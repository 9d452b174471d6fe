#pragma once

#include <cstdint>

namespace plumb {

// Deals a node's ranks round its processors when they outnumber them, without binding any. Ranks
// that yield all look busy to the kernel, which so leaves them in uneven heaps, and leaves
// neighbours where they cannot run together.
class Home {
 public:
  Home() = default;
  Home(int place, int ranks) : place_(place), ranks_(ranks) {}

  // Now and then, moves the calling thread to its processor. The kernel may move it on.
  void visit(int64_t now) {
    if (ranks_ != 0 && now >= next_visit_) move(now);
  }

 private:
  void move(int64_t now);

  int place_ = 0;
  int ranks_ = 0;
  int64_t next_visit_ = 0;
};

}  // namespace plumb
