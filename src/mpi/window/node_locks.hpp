#pragma once

#include "src/mpi/window/notices.hpp"
#include "src/mpi/window/path.hpp"

namespace plumb::mpi {

// Passive-target locks in shared memory. The target takes no part.
class NodeLocks {
 public:
  NodeLocks(ControlChannel channel, const NodeArea& area, Notices& notices)
      : channel_(channel), area_(area), notices_(notices) {}

  void lock(int target, LockKind kind);
  void unlock(int target, LockKind kind);
  void lock_all();
  // The shared locks of the first `ranks` ranks.
  void unlock_first(int ranks);

 private:
  bool try_lock(int target, LockKind kind);
  bool try_lock_in_turn(int target, LockKind kind);
  bool wait_for_lock(int target, LockKind kind, int64_t deadline);
  void wake_waiters();

  ControlChannel channel_;
  const NodeArea& area_;
  Notices& notices_;
};

}  // namespace plumb::mpi
