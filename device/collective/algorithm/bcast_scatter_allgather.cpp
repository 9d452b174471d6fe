#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// A binomial tree deals out a block to each rank, and an allgather joins them.
Task scatter_then_allgather(Team team, const Call& call, int) {
  const Blocks blocks(call.out, (call.bytes + team.size() - 1) / team.size());
  const Rotation rotation(team.size(), call.root);
  const int place = rotation.place_of(team.rank());
  const KnomialTree tree(team.size(), place, 2);
  if (place != 0)
    co_await team.receive(rotation.rank_at(tree.parent()), blocks.range(place, tree.end()));
  for (int index = tree.children() - 1; index >= 0; --index) {
    const KnomialTree::Subtree child = tree.child(index);
    co_await team.send(rotation.rank_at(child.first), blocks.range(child.first, child.end));
  }
  co_await bruck_allgather(team, blocks, call.root);
}

}  // namespace

const Algorithm algorithms::bcast_scatter_allgather{
    .name = "scatter_allgather",
    .serves = Collective::bcast,
    .run = scatter_then_allgather,
    .time = "2 log2(p) a + 2 n b",
    .messages =
        [](const Problem& problem) {
          return problem.ranks - 1 + bruck_allgather_messages(problem.ranks) -
                 ceil_log2(problem.ranks);
        },
};

}  // namespace plumb
