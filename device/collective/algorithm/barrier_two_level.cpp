#include "device/collective/algorithm/tiers.hpp"

namespace plumb {
namespace {

Task barrier_in_tiers(Team team, const Call& call, int) {
  const Tiers tiers(team);
  Buffer nothing;
  co_await tiers.reduce_up(nullptr, nothing, nothing);
  if (tiers.leads()) co_await run_collective(tiers.leaders(), call);
  co_await tiers.broadcast_down(nothing);
}

int64_t barrier_in_tiers_messages(const Problem& problem) {
  return 2 * Tiers::messages_within(problem) + Tiers::messages_among_leaders(problem);
}

}  // namespace

const Algorithm algorithms::barrier_two_level{
    .name = "two_level",
    .serves = Collective::barrier,
    .run = barrier_in_tiers,
    .needs = need::shared_nodes,
    .time = "2 tree(group) + barrier(leaders)",
    .messages = barrier_in_tiers_messages,
};

const Algorithm algorithms::barrier_domains{
    .name = "domains",
    .serves = Collective::barrier,
    .run = barrier_in_tiers,
    .needs = need::shared_domains,
    .time = "2 tree(group) + barrier(leaders)",
    .messages = barrier_in_tiers_messages,
};

}  // namespace plumb
