#pragma once

#include "device/bootstrap/bootstrap.hpp"
#include "device/geometry/reaper.hpp"
#include "device/geometry/shard.hpp"

// This folder makes and destroys geometries, and holds the Device, which owns all the layers below.
namespace plumb {

class NodeHeaps;
class SharedMemoryTransport;

// All of one rank's state. There are no globals, so one process can hold many devices.
//
// Its life: construct; add transports; run `start`; use; run `quiesce`; let go of every geometry;
// run `stop`; `close`. The ledger then reads zero.
class Device {
 public:
  // All four must outlive it.
  Device(const Settings& settings, Bootstrap& bootstrap, Lock& lock, Ledger& ledger,
         size_t pool_bytes_per_size = size_t{1} << 20);
  ~Device();

  // Loopback, shared memory and the network, as the job's placement needs them.
  void open_transports();
  // In place of that, for a device whose transport is added from outside. `memory` may be null.
  void assume_node(const Abilities& abilities, NodeMemory* memory);
  // Before `join`: several threads may call at once, and nothing watches the main shard alone.
  void expect_threads() { expects_threads_ = true; }
  // Collective over the job. Checks that the ranks' settings agree, and surveys the node.
  Task join();
  // Collective over the job, after `join` and before any geometry is made. It opens further shards
  // if `with_shards`, which all ranks give alike, and starts the helper if a transport needs it.
  void go_into_service(bool with_shards);
  // Local. Each user of the device has a world of its own, under a number that all ranks agree on.
  void make_predefined(uint64_t number, OwnedGeometry& world, OwnedGeometry& self);
  // All three, for a device that has one user and one thread.
  Task start(OwnedGeometry& world, OwnedGeometry& self);
  // Collective over the job. Ends when every message sent within it so far has arrived, but for
  // those of collectives that some member has not finished.
  Task quiesce();
  // Collective over the job. Leaked operations are still under way, and to reclaim one frees its
  // memory and closes its keys. On return no rank is touching another's memory, or will again.
  void end_direct_copies();
  // Collective over the job. Waits for the destroy callbacks, and for the peers to do the same.
  Task stop();
  void close();
  // Local, in place of `stop` and `close`, for a job that has failed.
  void discard();

  // The whole job, from `start` to `stop`, on a context that is no geometry's. Its collectives must
  // be called in one order by all ranks. Its control channel is free for the layers above.
  View& job_view() { return *job_view_; }

  const Settings& settings() const { return settings_; }
  Bootstrap& bootstrap() { return bootstrap_; }
  Lock& lock() { return lock_; }
  Ledger& ledger() { return ledger_; }
  // These six are the main shard's.
  Pool& pool() { return main_.pool; }
  Scheduler& scheduler() { return main_.scheduler; }
  Connections& connections() { return main_.connections; }
  Messenger& messenger() { return main_.messenger; }
  Progress& progress() { return main_.progress; }
  Services& services() { return main_.services; }
  template <class Visit>
  void for_each_shard(Visit visit) {
    visit(main_);
    for (const std::unique_ptr<SideShard>& side : sides_) visit(*side->shard);
  }
  // Null if there is none of that number, counting from 1. It needs no lock.
  SideShard* side_shard(uint32_t number) {
    return number - 1 < sides_.size() ? sides_[number - 1].get() : nullptr;
  }
  Helper& helper() { return group_.helper; }
  Directory& directory() { return directory_; }
  AlgorithmTables& algorithm_tables() { return algorithm_tables_; }
  Issuer& issuer() { return issuer_; }
  // Null if no other rank is on this node.
  NodeHeaps* heaps();

 private:
  friend class Geometry;
  friend void destroy(OwnedGeometry geometry, DestroyCallback callback);
  Task agree_on_settings();
  Task survey_node();
  void share_cores(bool shared);
  uint32_t connected_shards_wanted() const;
  void open_side_shard(bool is_connected);
  Services& shard_for(ContextId context, const ConnectionTable& members);

  const Settings& settings_;
  Bootstrap& bootstrap_;
  Lock& lock_;
  Ledger& ledger_;
  Directory directory_;
  AlgorithmTables algorithm_tables_;
  ProgressGroup group_;
  Shard main_;
  // The first so many reach the whole job, and the others only this process.
  std::vector<std::unique_ptr<SideShard>> sides_;
  uint32_t connected_shards_ = 0;
  uint32_t lone_geometries_ = 0;
  bool expects_threads_ = false;
  Issuer issuer_;
  std::unique_ptr<View> job_view_;
  SharedMemoryTransport* shared_memory_ = nullptr;
  bool has_own_transports_ = false;

  uint32_t lease_limit_;
  uint32_t destroy_delay_;
  int64_t geometry_limit_;
  int64_t owned_geometries_ = 0;
  Reaper reaper_;
};

}  // namespace plumb
