#pragma once

#include <map>

#include "src/mpi/window/node_locks.hpp"
#include "src/mpi/window/region_journal.hpp"

namespace plumb::mpi {

// Reaches targets on one node with no help from them: by loads and stores where the area holds the
// memory, and else by cross-process copy. Every access is complete when its call returns.
class NodePath final : public Path {
 public:
  // `area` must outlive it.
  NodePath(Comm& comm, const NodeArea& area, bool dynamic);

  Ref<Activity> start(const Access& access) override;
  void flush(int /*target*/) override { sync(); }
  void flush_local(int /*target*/) override { keep_moving(); }
  void keep_moving() override;
  void lock(int target, LockKind kind) override { locks_.lock(target, kind); }
  void lock_all() override { locks_.lock_all(); }
  void unlock(int target, LockKind kind) override;
  void unlock_all() override;
  void attach(const void* base, size_t bytes) override;
  void detach(const void* base) override;
  void close() override { errands_.close(comm_); }

 private:
  // A copy of another rank's regions. It may lack newer ones, and is good until one is detached.
  struct KnownRegions {
    Regions regions;
    uint64_t detachments = 0;
    // How far that rank's journal has been read.
    uint64_t edition = 0;
    uint64_t changes = 0;
  };

  void access_directly(const Access& access);
  void copy_across(const Access& access);
  void accumulate_across(const Access& access);
  bool is_attached(int target, const Place& place);
  void catch_up(KnownRegions& known, int target);
  void publish_regions();

  Comm& comm_;
  ControlChannel channel_;
  const NodeArea& area_;
  Errands errands_;
  NodeLocks locks_;
  bool dynamic_;
  uint32_t calls_ = 0;
  RegionJournal journal_;
  std::map<int, KnownRegions> known_;
};

}  // namespace plumb::mpi
