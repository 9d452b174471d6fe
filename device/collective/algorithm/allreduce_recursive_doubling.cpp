#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Both ends of an exchange combine the same operands in the same order, so they get the same bits.
Task allreduce_by_doubling(Team team, const Call& call, int) {
  const Hypercube cube(team.size());
  const int rank = team.rank();
  if (cube.sits_out(rank)) {
    co_await team.send(rank - 1, call.in);
    co_await team.receive(rank - 1, call.out);
    co_return;
  }
  Partial partial(team.pool(), call.reduction, call.in, call.out);
  if (cube.is_paired(rank)) {
    co_await team.receive(rank + 1, partial.landing());
    partial.absorb(false);
  }
  for (int distance = 1; distance < cube.corners(); distance *= 2) {
    const int peer = cube.rank_at(cube.corner_of(rank) ^ distance);
    co_await team.exchange(peer, partial.value(), peer, partial.landing());
    partial.absorb(peer < rank);
  }
  partial.settle();
  if (cube.is_paired(rank)) co_await team.send(rank + 1, call.out);
}

}  // namespace

const Algorithm algorithms::allreduce_recursive_doubling{
    .name = "recursive_doubling",
    .serves = Collective::allreduce,
    .run = allreduce_by_doubling,
    .reproducible = true,
    .time = "log2(p) (a + n (b + c))",
    .scratch = "n",
    .messages = hypercube_messages,
};

}  // namespace plumb
