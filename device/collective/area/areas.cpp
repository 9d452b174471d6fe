#include "device/collective/area/areas.hpp"

#include "device/collective/algorithm/parts.hpp"

namespace plumb {

size_t Areas::largest_slot(const Services& services) {
  return std::clamp<size_t>(services.algorithm_tables.chunk_bytes() / 128 * 64, 256, 128 << 10);
}

const ArrivalTree& Areas::tree_of(Team team) {
  Ref<Counted>& cache = team.view().members().arrival_tree_cache();
  if (!cache) {
    // Duplicates in other shards read it too.
    const WholeLock whole(team.services().progress.lock());
    if (cache) return tree_of(team);
    std::vector<int> domains(team.size());
    for (int rank = 0; rank < team.size(); ++rank)
      domains[rank] = team.services().directory.domain_of(team.process(rank));
    cache = make_ref<ArrivalTree>(domains, team.rank());
    // The first search builds an index.
    tree_of(team).neighbours().find(team.rank());
  }
  return static_cast<const ArrivalTree&>(*cache);
}

Areas::Areas(const Services& services)
    : shapes_{{{128, 64},
               {std::clamp<size_t>(largest_slot(services) / 2048 * 64, 192, 4096), 8},
               {largest_slot(services), 2}}} {}

Task Areas::earn(Team team, size_t bytes, Area*& area) {
  area = nullptr;
  const Services& services = team.services();
  if (!may_earn(team)) return {};
  std::unique_ptr<Areas, DeleteAreas>& areas = team.view().areas();
  if (!areas) areas.reset(new Areas(services));
  const uint64_t calls = ++areas->sequence_of(team).calls;
  // After a refusal the attempts thin out, but never stop: other geometries may end.
  const uint64_t refused_at = areas->holding(team, bytes).refused_at;
  if (calls <= services.algorithm_tables.calls_before_area() ||
      calls < refused_at + std::min<uint64_t>(refused_at, 1024))
    return {};
  return ask(team, bytes, area);
}

Task Areas::ask(Team team, size_t bytes, Area*& area) {
  Areas& areas = *team.view().areas();
  if (areas.members_.size() == 0) {
    std::vector<int> members(team.size());
    for (int rank = 0; rank < team.size(); ++rank) members[rank] = team.view_rank(rank);
    areas.members_ = RankMap(std::move(members));
  }
  auto made = std::make_unique<Area>(team.services(), team.view(), areas.members_, team.rank(),
                                     tree_of(team), areas.shapes_[areas.size_for(bytes)]);
  constexpr uint64_t refused = UINT64_MAX;
  constexpr int radix = 16;
  uint64_t offset = team.rank() == 0 ? made->create().value_or(refused) : refused;
  co_await tree_broadcast(team, Buffer::of(offset), 0, radix);
  Holding& holding = areas.holding(team, bytes);
  if (offset == refused) {
    holding.refused_at = areas.sequence_of(team).calls;
    co_return;
  }
  made->attach(offset);
  holding.area = std::move(made);
  area = holding.area.get();
}

void DeleteAreas::operator()(Areas* areas) const { delete areas; }

}  // namespace plumb
