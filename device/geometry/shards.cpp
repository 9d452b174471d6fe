// How many shards a device has, and which one serves a geometry.
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "device/collective/share_memory.hpp"
#include "device/collective/table/shape.hpp"
#include "device/geometry/device.hpp"
#include "device/transport/loopback/loopback.hpp"
#include "device/transport/network.hpp"
#include "device/transport/shm/shared_memory.hpp"

namespace plumb {
namespace {

bool is_within_own_job(const ConnectionTable& members, const Directory& directory) {
  const int step = members.processes().is_strided() ? std::max(members.size() - 1, 1) : 1;
  for (int rank = 0; rank < members.size(); rank += step)
    if (!directory.in_own_job(members[rank])) return false;
  return true;
}

}  // namespace

// One for each processor that this rank can count on, so that a node holds no more rings and
// endpoints than it would with a rank on every core.
uint32_t Device::connected_shards_wanted() const {
  constexpr size_t most_unasked = 8;
  const auto asked = static_cast<uint32_t>(settings_.integer("PLUMB_SHARDS"));
  if (!expects_threads_ || directory_.own_job().size() == 1 || asked == 1) return 0;
  if (asked != 0) return asked;
  const size_t neighbours = shared_memory_ ? shared_memory_->ranks().size() : 1;
  const size_t processors =
      std::min<size_t>(allowed_processors().size(), sysconf(_SC_NPROCESSORS_ONLN) / neighbours);
  return processors < 2 ? 0 : std::bit_floor(std::min(processors, most_unasked));
}

void Device::go_into_service(bool with_shards) {
  if (!with_shards) connected_shards_ = 0;
  if (with_shards && expects_threads_ && settings_.integer("PLUMB_SHARDS") != 1)
    while (sides_.size() < most_side_shards) open_side_shard(sides_.size() < connected_shards_);
  for (const std::unique_ptr<Transport>& transport : connections().transports())
    if (transport->longest_neglect_nanoseconds() != INT64_MAX) helper().start();
}

void Device::open_side_shard(bool is_connected) {
  SideShard& side = *sides_.emplace_back(std::make_unique<SideShard>());
  const auto number = static_cast<uint32_t>(sides_.size());
  Shard& shard = side.shard.emplace(settings_, group_, side.lock, side.ledger, directory_,
                                    algorithm_tables_, number, size_t{1} << 20);
  ledger_.add_part(side.ledger);
  shard.services.cross_process_copy = services().cross_process_copy;
  shard.services.node_memory = services().node_memory;
  shard.progress.policy().follow(progress().policy());
  shard.messenger.set_node(messenger().node());
  shard.messenger.use_doorbell(*group_.doorbell);
  shard.connections.add(open_loopback(directory_.self(), shard.pool, *group_.doorbell));
  if (!is_connected) return;

  Operation operation(*job_view_, Operation::nonblocking);
  if (shared_memory_) {
    const RankMap neighbours(shared_memory_->ranks());
    const Team team(operation, neighbours, shared_memory_->own_place());
    auto transport =
        std::make_unique<SharedMemoryTransport>(settings_, *shared_memory_, [&](size_t bytes) {
          SharedMapping mapping = share_memory(team, "shard", bytes);
          if (!mapping.data()) fail(Fault::unreachable, "the node's first rank shared no memory");
          return mapping;
        });
    shard.progress.use_presence(&transport->presence());
    shard.connections.add(std::move(transport));
  }
  if (!shared_memory_ || std::ssize(shared_memory_->ranks()) < directory_.own_job().size())
    shard.connections.add(
        open_network(settings_, bootstrap_, directory_, side.ledger, static_cast<int>(number)));
  shard.progress.come_into_use();
}

// The IDs of a parent's successive children are an odd number apart, and so go round the shards.
Services& Device::shard_for(ContextId context, const ConnectionTable& members) {
  if (sides_.empty()) [[likely]]
    return services();
  const bool is_lone = members.size() == 1;
  if (!is_lone && (connected_shards_ == 0 || !is_within_own_job(members, directory_)))
    return services();
  const uint64_t turn = context.serial / channels + context.process;
  Shard& shard =
      *sides_[is_lone ? lone_geometries_++ % most_side_shards : turn % connected_shards_]->shard;
  shard.progress.come_into_use();
  // Duplicates in other shards share what is made on first use.
  Hierarchy::of(members, directory_, members.rank_of(directory_.self()));
  return shard.services;
}

}  // namespace plumb
