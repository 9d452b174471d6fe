#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

Task reduce_scatter_in_one_round(Team team, const Call& call, int) {
  Batch sends(team);
  for (int distance = 1; distance < team.size(); ++distance)
    sends.send(team.ahead(distance), call.in[team.ahead(distance)]);
  co_await collect_and_combine(team, call.reduction, call.in[team.rank()], call.out, sends);
}

}  // namespace

const Algorithm algorithms::reduce_scatter_flat{
    .name = "flat",
    .serves = reduce_scatters,
    .run = reduce_scatter_in_one_round,
    .needs = need::one_node,
    .bytes = {0, 64 << 10},
    .reproducible = true,
    .time = "a + n (b + c)",
    .scratch = "p times the rank's block",
    .messages = all_pairs,
};

}  // namespace plumb
