#include "device/collective/algorithm/subtree_blocks.hpp"

namespace plumb {
namespace {

// Each rank gets its subtree's blocks from its parent in one message. Where they differ in size,
// the sizes come down the tree first.
Task scatter_on_tree(Team team, const Call& call, int) {
  SubtreeBlocks held(team, call.root);
  const KnomialTree& tree = held.tree;
  const int place = held.place;
  const int parent = place == 0 ? nobody : held.rotation.rank_at(tree.parent());
  for (int at = place; at < tree.end(); ++at)
    held.size(at) = place == 0 ? call.in[held.rotation.rank_at(at)].bytes() : call.out.bytes();
  if (call.collective == Collective::scatterv) {
    co_await team.receive(parent, held.sizes(place, tree.end()));
    for (int index = tree.children() - 1; index >= 0; --index) {
      const KnomialTree::Subtree child = tree.child(index);
      co_await team.send(held.rotation.rank_at(child.first), held.sizes(child.first, child.end));
    }
  }
  held.allocate(team.pool());
  for (int at = 0; place == 0 && at < team.size(); ++at)
    copy(call.in[held.rotation.rank_at(at)], held.blocks(at, at + 1));
  co_await team.receive(parent, held.blocks(place, tree.end()));
  for (int index = tree.children() - 1; index >= 0; --index) {
    const KnomialTree::Subtree child = tree.child(index);
    co_await team.send(held.rotation.rank_at(child.first), held.blocks(child.first, child.end));
  }
  if (!call.in_place) copy_block(team, held.blocks(place, place + 1), call.out);
}

}  // namespace

const Algorithm algorithms::scatter_binomial{
    .name = "binomial",
    .serves = Collective::scatter,
    .run = scatter_on_tree,
    .bytes = {0, 16 << 20},
    .time = "log2(p) a + n b",
    .scratch = "n",
    .messages = one_message_a_rank,
};

const Algorithm algorithms::scatterv_binomial{
    .name = "binomial",
    .serves = Collective::scatterv,
    .run = scatter_on_tree,
    .time = "2 log2(p) a + n b",
    .scratch = "n",
    .messages = two_messages_a_rank,
};

}  // namespace plumb
