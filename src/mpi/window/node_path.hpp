#pragma once

#include <map>

#include "device/core/chooser.hpp"
#include "src/mpi/window/delegations.hpp"
#include "src/mpi/window/node_locks.hpp"
#include "src/mpi/window/region_journal.hpp"

namespace plumb::mpi {

// Reaches targets on one node, and never depends on them: by loads and stores where their memory is
// mapped here, and else by delegations or through the kernel, whichever is sooner.
class NodePath final : public Path {
 public:
  // `area` must outlive it.
  NodePath(Comm& comm, const NodeArea& area, bool dynamic);

  Ref<Activity> start(const Access& access) override;
  void finish_gets(int target) override;
  void flush(int target) override;
  void flush_local(int target) override;
  void keep_moving() override;
  void lock(int target, LockKind kind) override { locks_.lock(target, kind); }
  void lock_all() override { locks_.lock_all(); }
  void unlock(int target, LockKind kind) override;
  void unlock_all() override;
  void attach(const void* base, size_t bytes) override;
  void detach(const void* base) override;
  void close() override { notices_.close(comm_); }

 private:
  // A copy of another rank's regions. It may lack newer ones, and is good until one is detached.
  struct KnownRegions {
    Regions regions;
    uint64_t detachments = 0;
    // How far that rank's journal has been read.
    uint64_t edition = 0;
    uint64_t changes = 0;
  };

  std::optional<Buffer> find_mapped(const Access& access) const;
  void access_directly(const Access& access, const Buffer& memory);
  void access_privately(const Access& access);
  void copy_the_faster_way(const Access& access);
  void finish_by_kernel(const Access& access, size_t done);
  bool is_attached(int target, const Place& place);
  void catch_up(KnownRegions& known, int target);
  void publish_regions();

  Comm& comm_;
  ControlChannel channel_;
  const NodeArea& area_;
  Notices notices_;
  Delegations delegations_;
  NodeLocks locks_;
  bool dynamic_;
  uint32_t calls_ = 0;
  // Between delegations and the kernel: for puts and for gets, by size.
  std::array<std::array<Chooser<2>, 4>, 2> choosers_;
  RegionJournal journal_;
  std::map<int, KnownRegions> known_;
};

}  // namespace plumb::mpi
