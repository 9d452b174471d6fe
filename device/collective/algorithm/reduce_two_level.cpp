#include "device/collective/algorithm/tiers.hpp"

namespace plumb {
namespace {

Task reduce_in_tiers(Team team, const Call& call, int) {
  const Tiers tiers(team);
  const bool is_root = team.rank() == call.root;
  const Scratch scratch = team.scratch(is_root ? 0 : call.bytes);
  Call among_leaders = call;
  among_leaders.root = tiers.group_of(call.root);
  among_leaders.out = is_root ? Buffer(call.out) : buffer_of(scratch);
  co_await tiers.reduce_up(call.reduction, among_leaders.in, among_leaders.out);
  if (tiers.leads()) co_await run_collective(tiers.leaders(), among_leaders);
  const int last_leader = tiers.leader(among_leaders.root);
  if (call.root == last_leader) co_return;
  if (team.rank() == last_leader) co_await team.send(call.root, among_leaders.out);
  if (is_root) co_await team.receive(last_leader, call.out);
}

int64_t reduce_in_tiers_messages(const Problem& problem) {
  return Tiers::messages_within(problem) + Tiers::messages_among_leaders(problem) +
         (problem.root_leads ? 0 : 1);
}

}  // namespace

const Algorithm algorithms::reduce_two_level{
    .name = "two_level",
    .serves = Collective::reduce,
    .run = reduce_in_tiers,
    .needs = need::shared_nodes | need::commutative_op,
    .time = "tree(group) + reduce(leaders)",
    .scratch = "2.5 n",
    .messages = reduce_in_tiers_messages,
};

const Algorithm algorithms::reduce_domains{
    .name = "domains",
    .serves = Collective::reduce,
    .run = reduce_in_tiers,
    .needs = need::shared_domains | need::commutative_op,
    .time = "tree(group) + reduce(leaders)",
    .scratch = "2.5 n",
    .messages = reduce_in_tiers_messages,
};

}  // namespace plumb
