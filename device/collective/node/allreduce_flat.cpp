#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

Task allreduce_in_one_round(Team team, const Call& call, int) {
  Batch sends(team);
  for (int distance = 1; distance < team.size(); ++distance)
    sends.send(team.ahead(distance), call.in);
  co_await collect_and_combine(team, call.reduction, call.in, call.out, sends);
}

}  // namespace

const Algorithm algorithms::allreduce_flat{
    .name = "flat",
    .serves = Collective::allreduce,
    .run = allreduce_in_one_round,
    .needs = need::one_node,
    .bytes = {0, 16 << 10},
    .reproducible = true,
    .time = "a + (p - 1) n (b + c)",
    .scratch = "p n",
    .messages = all_pairs,
};

}  // namespace plumb
