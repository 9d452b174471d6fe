#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Twice round the ring: once to reduce a share at each rank, and once to spread the shares.
Task allreduce_round_ring(Team team, const Call& call, int) {
  const Blocks in = shares_of(call.in, team.size(), *call.reduction);
  const Blocks out = shares_of(call.out, team.size(), *call.reduction);
  co_await ring_reduce_scatter(team, call.reduction, in, out[team.rank()]);
  co_await ring_allgather(team, out);
}

}  // namespace

const Algorithm algorithms::allreduce_ring{
    .name = "ring",
    .serves = Collective::allreduce,
    .run = allreduce_round_ring,
    .needs = need::commutative_op,
    .time = "2 (p - 1) a + n (2 b + c)",
    .scratch = "2 n / p",
    .messages = all_pairs_twice,
};

}  // namespace plumb
