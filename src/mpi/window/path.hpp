#pragma once

#include <atomic>

#include "src/mpi/window/access.hpp"
#include "src/mpi/window/activity.hpp"

namespace plumb::mpi {

enum class LockKind : uint8_t { shared, exclusive };

// How a window's ranks reach each other's memory. All of them use the same kind of path, which is
// what makes their accumulates atomic with one another. Epochs have been checked by the caller, and
// so have bounds, except in a dynamic window.
class Path {
 public:
  virtual ~Path() = default;

  // Returns what must end before the access's buffers are free, or null if they are free now. The
  // operand of a compare-and-swap is always free at once.
  virtual Ref<Activity> start(const Access& access) = 0;
  // But a get for which that gave null may have its result only after this, or a flush.
  virtual void finish_gets(int /*target*/) {}
  // These two take every_target as well, and drive progress, so that a program may poll with them.
  virtual void flush(int target) = 0;
  virtual void flush_local(int target) = 0;
  // Drives progress, at least every few calls.
  virtual void keep_moving() = 0;
  void sync() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    keep_moving();
  }
  // Throws, once, for an access that failed after its call had returned.
  void report() { activities_.report(); }

  virtual void lock(int target, LockKind kind) = 0;
  virtual void lock_all() = 0;
  // Both flush first.
  virtual void unlock(int target, LockKind kind) = 0;
  virtual void unlock_all() = 0;

  virtual void attach(const void* base, size_t bytes) = 0;
  virtual void detach(const void* base) = 0;

  // Collective, once all ranks have flushed everything. Afterwards no message is on its way here.
  virtual void close() = 0;

 protected:
  Activities activities_;
};

// Drives progress for a moment, so that a rank that has been waiting for a lock can take it.
void give_way(int64_t nanoseconds);

}  // namespace plumb::mpi
