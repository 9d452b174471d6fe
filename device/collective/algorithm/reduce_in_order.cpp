#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Neighbouring runs of ranks are joined, each time on the side of the hypercube that has the root.
Task reduce_on_ordered_tree(Team team, const Call& call, int) {
  const Hypercube cube(team.size(), call.root);
  const int rank = team.rank();
  if (cube.sits_out(rank)) {
    co_await team.send(rank ^ 1, call.in);
    co_return;
  }
  Partial partial(team.pool(), call.reduction, call.in, call.out);
  if (cube.is_paired(rank)) {
    co_await team.receive(rank ^ 1, partial.landing());
    partial.absorb(rank & 1);
  }
  const int corner = cube.corner_of(rank);
  for (int distance = 1; distance < cube.corners(); distance *= 2) {
    const int peer = cube.rank_at(corner ^ distance);
    if ((corner ^ cube.corner_of(call.root)) & distance) {
      co_await team.send(peer, partial.value());
      co_return;
    }
    co_await team.receive(peer, partial.landing());
    partial.absorb(peer < rank);
  }
  partial.settle();
}

}  // namespace

const Algorithm algorithms::reduce_in_order{
    .name = "in_order",
    .serves = Collective::reduce,
    .run = reduce_on_ordered_tree,
    .reproducible = true,
    .time = "log2(p) (a + n (b + c))",
    .scratch = "2 n",
    .messages = one_message_a_rank,
};

}  // namespace plumb
