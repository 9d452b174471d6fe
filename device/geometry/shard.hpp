#pragma once

#include "device/collective/view.hpp"

namespace plumb {

// All that a message passes through: a pool, a matcher, connections and transports. A device has
// one shard, or more if threads are to work on different geometries at once. Each geometry's
// traffic stays in one.
struct Shard {
  Shard(const Settings& settings, ProgressGroup& group, Lock& lock, Ledger& ledger,
        const Directory& directory, AlgorithmTables& tables, uint32_t number,
        size_t pool_bytes_per_size)
      : pool(ledger, pool_bytes_per_size),
        connections(ledger, settings.integer("PLUMB_CREDIT_BYTES")),
        messenger(settings, pool, scheduler, connections, static_cast<int>(directory.self())),
        progress(settings, messenger, group, lock),
        services{ledger, pool, messenger, progress, directory, tables, number} {}

  Pool pool;
  Scheduler scheduler;
  Connections connections;
  Messenger messenger;
  Progress progress;
  Services services;
};

// A shard other than the main one. Its lock becomes a part of the device's when threads first use
// it side by side; until then the device's lock guards it.
struct SideShard {
  Lock lock;
  alignas(64) std::atomic<bool> is_parallel = false;
  alignas(128) Ledger ledger;
  std::optional<Shard> shard;
};

}  // namespace plumb
