#include "device/collective/algorithm/tiers.hpp"

namespace plumb {
namespace {

Task allreduce_in_tiers(Team team, const Call& call, int) {
  const Tiers tiers(team);
  Call among_leaders = call;
  co_await tiers.reduce_up(call.reduction, among_leaders.in, call.out);
  if (tiers.leads()) co_await run_collective(tiers.leaders(), among_leaders);
  co_await tiers.broadcast_down(call.out);
}

int64_t allreduce_in_tiers_messages(const Problem& problem) {
  return 2 * Tiers::messages_within(problem) + Tiers::messages_among_leaders(problem);
}

}  // namespace

const Algorithm algorithms::allreduce_two_level{
    .name = "two_level",
    .serves = Collective::allreduce,
    .run = allreduce_in_tiers,
    .needs = need::shared_nodes | need::commutative_op,
    .time = "2 tree(group) + allreduce(leaders)",
    .scratch = "n",
    .messages = allreduce_in_tiers_messages,
};

const Algorithm algorithms::allreduce_domains{
    .name = "domains",
    .serves = Collective::allreduce,
    .run = allreduce_in_tiers,
    .needs = need::shared_domains | need::commutative_op,
    .time = "2 tree(group) + allreduce(leaders)",
    .scratch = "n",
    .messages = allreduce_in_tiers_messages,
};

}  // namespace plumb
