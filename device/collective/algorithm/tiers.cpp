#include "device/collective/algorithm/tiers.hpp"

namespace plumb {
namespace {

// Short messages favour few rounds, and long ones few copies from each rank.
int radix_within_group(size_t bytes) { return bytes <= 4096 ? 8 : 2; }

}  // namespace

Task Tiers::reduce_up(const Reduction* reduction, Buffer& value, Buffer home) const {
  for (const Hierarchy::Tier& tier : hierarchy_.tiers()) {
    const Team team(team_.operation(), tier.ranks, tier.place);
    co_await tree_reduce(team, reduction, value, home, 0, radix_within_group(value.bytes()));
    value = home;
  }
}

Task Tiers::broadcast_down(Buffer data, int holder) const {
  for (size_t index = hierarchy_.tiers().size(); index-- > 0;) {
    const Hierarchy::Tier& tier = hierarchy_.tiers()[index];
    const Team team(team_.operation(), tier.ranks, tier.place);
    co_await tree_broadcast(team, data, 0, radix_within_group(data.bytes()),
                            tier.ranks.find(holder));
  }
}

int64_t Tiers::messages_among_leaders(Problem problem) {
  const Reduction commutative;
  const Call call{
      .collective = problem.collective, .bytes = problem.bytes, .reduction = &commutative};
  const Choice choice = choose_without_table(problem.groups, {}, call);
  problem.ranks = problem.groups;
  problem.radix = choice.radix;
  return choice.algorithm->messages(problem);
}

}  // namespace plumb
