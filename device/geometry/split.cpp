#include <algorithm>
#include <unordered_set>

#include "device/collective/collectives.hpp"
#include "device/core/error.hpp"
#include "device/geometry/creation.hpp"
#include "device/geometry/device.hpp"
#include "device/geometry/split_routing.hpp"

namespace plumb {
namespace {

struct SplitEntry {
  int colour;
  int key;
};

// Every rank learns every colour and key: the fewest rounds, but memory for the whole parent.
Task find_members_by_gathering(Team team, SplitEntry own, RankMap& members) {
  const Scratch storage = team.scratch(team.size() * sizeof(SplitEntry));
  co_await all_gather(team, Buffer::of(own), Buffer(storage.data(), storage.size()));
  if (own.colour < 0) co_return;

  const auto* entries = reinterpret_cast<const SplitEntry*>(storage.data());
  std::vector<int> ranks;
  ranks.reserve(std::count_if(entries, entries + team.size(),
                              [&](const SplitEntry& entry) { return entry.colour == own.colour; }));
  for (int rank = 0; rank < team.size(); ++rank)
    if (entries[rank].colour == own.colour) ranks.push_back(rank);
  std::sort(ranks.begin(), ranks.end(), [&](int a, int b) {
    return entries[a].key != entries[b].key ? entries[a].key < entries[b].key : a < b;
  });
  members = RankMap(std::move(ranks));
}

Task finish_split(Device& device, Geometry& parent, Reservation reservation, int tag,
                  SplitEntry own, Operation::Form form, OwnedGeometry& child) {
  Operation operation(parent, form, Channel::collective, tag);
  RankMap members;
  // Small parents skip the look-up, which would show in their time.
  if (parent.size() <= 8 || parent.size() <= device.settings().integer("PLUMB_SPLIT_GATHER_LIMIT"))
    co_await find_members_by_gathering(Team(operation), own, members);
  else
    co_await find_members_by_routing(Team(operation), own.colour, own.key, members);
  if (!reservation.is_ready()) co_await reservation.wait();
  if (own.colour < 0) co_return;

  // An array would build an index to answer `find`.
  int rank = members.is_strided() ? members.find(parent.rank()) : 0;
  while (rank >= 0 && rank < members.size() && members[rank] != parent.rank()) ++rank;
  if (rank < 0 || rank == members.size())
    fail(Fault::protocol, "another rank was not in the same split");
  child = Geometry::create(device, reservation.grant(), parent.members().select(members), rank);
}

// Counts nodes in the order in which they first appear.
int number_of_own_node(const Geometry& geometry) {
  const Directory& directory = geometry.services().directory;
  std::unordered_set<uint64_t> before;
  for (int rank = 0;; ++rank) {
    const uint64_t node = directory.node_of(geometry.members()[rank]);
    if (node == directory.node_of(directory.self())) return static_cast<int>(before.size());
    before.insert(node);
  }
}

}  // namespace

Task split_by_hardware(Geometry& parent, std::optional<HardwareLevel> level, int key,
                       Operation::Form form, OwnedGeometry& child) {
  constexpr int most_objects_on_a_node = 8192;
  const std::optional<int> object = level ? Topology().enclosing(*level) : 0;
  return split(parent, object ? number_of_own_node(parent) * most_objects_on_a_node + *object : -1,
               key, form, child);
}

Task split(Geometry& parent, int colour, int key, Operation::Form form, OwnedGeometry& child) {
  Reservation reservation = parent.reserve();
  return finish_split(parent.device(), parent, std::move(reservation), parent.next_internal_tag(),
                      {colour, key}, form, child);
}

}  // namespace plumb
