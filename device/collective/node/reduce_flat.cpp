#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

Task reduce_in_one_round(Team team, const Call& call, int) {
  if (team.rank() != call.root) {
    co_await team.send(call.root, call.in);
    co_return;
  }
  Batch no_sends(team);
  co_await collect_and_combine(team, call.reduction, call.in, call.out, no_sends);
}

}  // namespace

const Algorithm algorithms::reduce_flat{
    .name = "flat",
    .serves = Collective::reduce,
    .run = reduce_in_one_round,
    .needs = need::one_node,
    .bytes = {0, 16 << 10},
    .reproducible = true,
    .time = "a + (p - 1) n (b + c)",
    .scratch = "p n",
    .messages = one_message_a_rank,
};

}  // namespace plumb
