#include "device/collective/algorithm/tiers.hpp"

namespace plumb {
namespace {

// A leader collects its group's run of blocks, swaps runs with the other leaders, and hands down
// all.
Task allgather_in_tiers(Team team, const Call& call, int) {
  const Tiers tiers(team);
  if (tiers.leads()) {
    if (!call.in_place) copy_block(team, call.in, call.out[team.rank()]);
    for (int rank = team.rank() + 1; rank < tiers.leader(tiers.group() + 1); ++rank)
      co_await team.receive(rank, call.out[rank]);
    const ScratchArray<Buffer> list(team.pool(), tiers.groups());
    for (int group = 0; group < tiers.groups(); ++group)
      list[group] = call.out.range(tiers.leader(group), tiers.leader(group + 1));
    const Blocks runs(call.out, list.data());
    co_await bruck_allgather(tiers.leaders(), runs);
  } else {
    co_await team.send(tiers.leader(tiers.group()), call.in);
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
