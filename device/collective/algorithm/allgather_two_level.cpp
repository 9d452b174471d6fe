#include "device/collective/algorithm/tiers.hpp"

namespace plumb {
namespace {

// A leader collects its group's run of blocks, swaps runs with the other leaders, and hands down
// all.
Task allgather_in_tiers(Team team, const Call& call, int) {
  const Tiers tiers(team);
  co_await tiers.gather_up(call);
  if (tiers.leads()) {
    const ScratchArray<Buffer> list(team.pool(), tiers.groups());
    for (int group = 0; group < tiers.groups(); ++group)
      list[group] = call.out.range(tiers.leader(group), tiers.leader(group + 1));
    const Blocks runs(call.out, list.data());
    co_await bruck_allgather(tiers.leaders(), runs);
  }
  co_await tiers.broadcast_down(call.out);
}

int64_t allgather_in_tiers_messages(const Problem& problem) {
  return 2 * Tiers::messages_within(problem) + bruck_allgather_messages(problem.groups);
}

}  // namespace

const Algorithm algorithms::allgather_two_level{
    .name = "two_level",
    .serves = Collective::allgather,
    .run = allgather_in_tiers,
    .needs = need::shared_nodes | need::ranks_in_order,
    .time = "linear(group) + bruck(leaders) + tree(group)",
    .messages = allgather_in_tiers_messages,
};

const Algorithm algorithms::allgather_domains{
    .name = "domains",
    .serves = Collective::allgather,
    .run = allgather_in_tiers,
    .needs = need::shared_domains | need::ranks_in_order,
    .time = "linear(group) + bruck(leaders) + tree(group)",
    .messages = allgather_in_tiers_messages,
};

}  // namespace plumb
