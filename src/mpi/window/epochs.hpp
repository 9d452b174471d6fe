#pragma once

#include <map>

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/window/control_channel.hpp"
#include "src/mpi/window/path.hpp"

namespace plumb::mpi {

// Which epochs one rank has open on a window. Calls out of order raise MPI_ERR_RMA_SYNC and change
// nothing. A call that ends an epoch ends it even if it then reports an access that failed.
class Epochs {
 public:
  // `lenient` lets fences and flushes come in any epoch. Programs use them on shared windows to
  // order loads and stores, and Open MPI allows it there.
  Epochs(Comm& comm, Path& path, bool lenient)
      : comm_(comm), channel_(comm.geometry()), path_(path), lenient_(lenient) {}

  // Returns once the target may be accessed.
  void admit(int target) {
    if (!all_ && !locks_.contains(target)) admit_actively(target);
  }

  void fence(bool last);
  void post(const std::vector<int>& origins);
  void start(const std::vector<int>& targets);
  void complete();
  void wait();
  bool test();

  // `unchecked` is MPI_MODE_NOCHECK: no lock is really taken.
  void lock(int target, LockKind kind, bool unchecked);
  void unlock(int target);
  void lock_all(bool unchecked);
  void unlock_all();
  // Both take every_target as well.
  void flush(int target) {
    if (!is_passive() && !lenient_) reject_flush();
    path_.flush(target);
    path_.report();
  }
  void flush_local(int target) {
    if (!is_passive() && !lenient_) reject_flush();
    path_.flush_local(target);
    path_.report();
  }

  // Completes all accesses and gives up all locks, for the window's end.
  void leave();

 private:
  struct Held {
    LockKind kind;
    bool unchecked;
  };
  // The empty messages awaited from a group, by rank.
  using Signals = std::map<int, Receive>;

  bool is_passive() const { return all_ || !locks_.empty(); }
  void admit_actively(int target);
  [[noreturn, gnu::cold]] static void reject_flush();
  void check_no_access_epoch() const;
  void expect(std::optional<Signals>& signals, const std::vector<int>& ranks, int tag);
  void release(int target, Held held);
  void release_all();

  Comm& comm_;
  ControlChannel channel_;
  Path& path_;
  bool lenient_;
  // The last fence may have opened an epoch.
  bool fenced_ = false;
  std::optional<Held> all_;
  std::map<int, Held> locks_;
  // From start to complete, and from post to wait.
  std::optional<Signals> posts_;
  std::optional<Signals> completions_;
  Activities announcements_;
};

}  // namespace plumb::mpi
