#include "src/tools/record/replay/play.hpp"

#include "device/collective/reference/rehearsal.hpp"
#include "device/core/error.hpp"
#include "device/geometry/creation.hpp"

namespace plumb::record {
namespace {

// Enough to run through short leases, and to reuse what a destroyed geometry gave back.
constexpr uint64_t most_cycles = 4;
// What a rehearsal may spend on the gaps of a recorded layout.
constexpr uint64_t most_layout_span = 16 << 20;

class OverlapFinder final : public RunVisitor {
 public:
  void visit(int64_t displacement, size_t bytes) override {
    runs_.emplace_back(displacement, displacement + static_cast<int64_t>(bytes));
  }
  bool found() {
    std::sort(runs_.begin(), runs_.end());
    return std::adjacent_find(runs_.begin(), runs_.end(), [](const auto& one, const auto& next) {
             return one.second > next.first;
           }) != runs_.end();
  }

 private:
  std::vector<std::pair<int64_t, int64_t>> runs_;
};

// The recorded layout, with elements moved apart if they interleave. Null if it cannot hold `bytes`
// in reasonable memory, or names a byte twice, as one that is only sent from may.
Ref<const Layout> usable_layout(std::string_view encoded, uint64_t bytes) {
  const Ref<const Layout> recorded = layout_in(encoded);
  const auto extent = static_cast<uint64_t>(std::max(recorded->extent(), recorded->true_extent()));
  if (recorded->size() == 0 || recorded->size() > extent ||
      extent > most_layout_span / (bytes / recorded->size() + 2))
    return nullptr;
  Ref<const Layout> layout = make_ref<Layout>(
      recorded->pattern().shifted(-recorded->true_lower_bound()), static_cast<int64_t>(extent));
  OverlapFinder overlap;
  layout->walk(0, layout->size(), overlap);
  return overlap.found() ? nullptr : layout;
}

Operation::Form form_for(const Scenario& scenario, Operation::Form recorded) {
  const bool may_block = scenario.mode.on_processes;
  return recorded == Operation::blocking && !may_block ? Operation::nonblocking : recorded;
}

Task play_tabled(Team team, const Scenario& scenario, Choice choice) {
  const auto& call = std::get<RecordedCall>(scenario.item.entry);
  Trial trial = scenario.trial;
  // A rehearsal has one layout on a rank, so where two were recorded the ranks take turns.
  std::string_view encoded = call.send_layout;
  const bool takes_turns = !call.send_layout.empty() && !call.receive_layout.empty();
  if (encoded.empty() || (takes_turns && team.rank() % 2 == 1)) encoded = call.receive_layout;
  Ref<const Layout> layout;
  if (!encoded.empty()) {
    layout = usable_layout(encoded, (trial.elements + 4) * trial.element_bytes * team.size());
    trial.gaps = scenario.seed % 4 == 0 ? Gaps::on_odd_ranks : Gaps::everywhere;
    trial.layout = layout.get();
  }
  co_await rehearse(team, trial, choice);
}

Task play_call(Geometry& world, const Scenario& scenario, Choice choice) {
  const auto& call = std::get<RecordedCall>(scenario.item.entry);
  OwnedGeometry child;
  co_await duplicate(world, child);
  Operation operation(*child, form_for(scenario, call.form));
  // As an application may: only the operation now keeps the geometry alive.
  child.reset();
  const int runs = call.form == Operation::persistent ? 2 : 1;
  for (int run = 0; run < runs; ++run) {
    const Team team(operation);
    Task task = call.has_choice()           ? play_tabled(team, scenario, choice)
                : scenario.first_group != 0 ? play_between_groups(team, scenario)
                                            : play_with_neighbours(team, scenario);
    co_await task;
  }
}

// The device's constructor that the recorded one comes down to.
Task construct(Geometry& world, const Scenario& scenario, OwnedGeometry& child) {
  const std::string_view name = std::get<LifeCycle>(scenario.item.entry).constructor;
  const auto mentions = [&](std::string_view word) { return name.find(word) != name.npos; };
  const Operation::Form form = form_for(scenario, Operation::blocking);
  const int ranks = scenario.ranks;
  if (mentions("dup") && ranks == world.size()) return duplicate(world, child);
  if (mentions("split") || mentions("_sub")) {
    const bool is_left_over = world.rank() >= world.size() / ranks * ranks;
    return split(world, is_left_over ? -1 : world.rank() / ranks, -world.rank(), form, child);
  }
  Ref<const ConnectionTable> members = world.members().select(RankMap(ranks, 0));
  if (mentions("group") || scenario.first_group != 0)
    return create_among(world, std::move(members), 0, form, child, world.device());
  return create(world, std::move(members), child);
}

// The collectives that were seen, on a few bytes. The last outlives the geometry's owner.
Task use_child(OwnedGeometry& child, const Scenario& scenario) {
  const auto& life = std::get<LifeCycle>(scenario.item.entry);
  if (child->size() != scenario.ranks)
    fail(Fault::internal, "the communicator has {} ranks, not {}", child->size(), scenario.ranks);
  Geometry& geometry = *child;
  const uint32_t used = life.collectives & ((1U << tabled_collectives) - 1);
  for (size_t index = 0; index < tabled_collectives; ++index) {
    if ((used >> index & 1) == 0) continue;
    const Trial trial{static_cast<Collective>(index), 3, 4, geometry.size() - 1};
    Operation operation(geometry, form_for(scenario, Operation::blocking));
    if (used >> index == 1 && life.freed) child.reset();
    co_await rehearse(Team(operation), trial);
  }
  if (life.freed) child.reset();
}

Task play_life_cycle(Geometry& world, const Scenario& scenario) {
  std::vector<OwnedGeometry> children(
      std::clamp<uint64_t>(scenario.item.tally.count, 2, most_cycles));
  for (OwnedGeometry& child : children) {
    co_await construct(world, scenario, child);
    if (child) co_await use_child(child, scenario);
  }
}

}  // namespace

Task play(Geometry& world, const Scenario& scenario, const Algorithm* forced, bool& served) {
  const auto* call = std::get_if<RecordedCall>(&scenario.item.entry);
  const AlgorithmTable& table = *world.algorithms();
  served =
      !forced || obstacle(*forced, table.shape(), table.conditions(), scenario.outline()).empty();
  if (!served) return {};
  if (!call) return play_life_cycle(world, scenario);
  Choice choice{forced, forced ? forced->radix : 0};
  if (choice.radix != 0 && call->radix != 0 && forced->name == call->algorithm)
    choice.radix = call->radix;
  return play_call(world, scenario, choice);
}

}  // namespace plumb::record
