#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Each block goes straight to its owner, one peer a round.
Task reduce_scatter_by_pairs(Team team, const Call& call, int) {
  Partial partial(team.pool(), call.reduction, call.in[team.rank()], call.out);
  for (int distance = 1; distance < team.size(); ++distance) {
    const int to = team.ahead(distance);
    co_await team.exchange(to, call.in[to], team.behind(distance), partial.landing());
    partial.absorb(true);
  }
  partial.settle();
}

}  // namespace

const Algorithm algorithms::reduce_scatter_pairwise{
    .name = "pairwise",
    .serves = reduce_scatters,
    .run = reduce_scatter_by_pairs,
    .needs = need::commutative_op,
    .time = "(p - 1) a + n (b + c)",
    .scratch = "n / p",
    .messages = all_pairs,
};

}  // namespace plumb
