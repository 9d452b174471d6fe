#include "device/collective/algorithm/tiers.hpp"

namespace plumb {
namespace {

// The root hands the data to its leader, and later passes it on down its tree like any other rank.
Task bcast_in_tiers(Team team, const Call& call, int) {
  const Tiers tiers(team);
  Call among_leaders = call;
  among_leaders.root = tiers.group_of(call.root);
  const int first_leader = tiers.leader(among_leaders.root);
  if (call.root != first_leader) {
    if (team.rank() == call.root) co_await team.send(first_leader, call.out);
    if (team.rank() == first_leader) co_await team.receive(call.root, call.out);
  }
  if (tiers.leads()) co_await run_collective(tiers.leaders(), among_leaders);
  co_await tiers.broadcast_down(call.out, call.root);
}

int64_t bcast_in_tiers_messages(const Problem& problem) {
  return Tiers::messages_within(problem) + Tiers::messages_among_leaders(problem);
}

}  // namespace

const Algorithm algorithms::bcast_two_level{
    .name = "two_level",
    .serves = Collective::bcast,
    .run = bcast_in_tiers,
    .needs = need::shared_nodes,
    .time = "bcast(leaders) + tree(group)",
    .messages = bcast_in_tiers_messages,
};

const Algorithm algorithms::bcast_domains{
    .name = "domains",
    .serves = Collective::bcast,
    .run = bcast_in_tiers,
    .needs = need::shared_domains,
    .time = "bcast(leaders) + tree(group)",
    .messages = bcast_in_tiers_messages,
};

}  // namespace plumb
