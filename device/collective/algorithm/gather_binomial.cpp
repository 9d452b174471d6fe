#include "device/collective/algorithm/subtree_blocks.hpp"

namespace plumb {
namespace {

// Each rank sends its subtree's blocks to its parent in one message. Where they differ in size, the
// sizes go up the tree first.
Task gather_on_tree(Team team, const Call& call, int) {
  SubtreeBlocks held(team, call.root);
  const KnomialTree& tree = held.tree;
  const int place = held.place;
  const int parent = place == 0 ? nobody : held.rotation.rank_at(tree.parent());
  for (int at = place; at < tree.end(); ++at) held.size(at) = call.in.bytes();
  if (call.collective == Collective::gatherv) {
    for (int index = 0; index < tree.children(); ++index) {
      const KnomialTree::Subtree child = tree.child(index);
      co_await team.receive(held.rotation.rank_at(child.first), held.sizes(child.first, child.end));
    }
    co_await team.send(parent, held.sizes(place, tree.end()));
  }
  held.allocate(team.pool());
  copy(call.in, held.blocks(place, place + 1));
  for (int index = 0; index < tree.children(); ++index) {
    const KnomialTree::Subtree child = tree.child(index);
    co_await team.receive(held.rotation.rank_at(child.first), held.blocks(child.first, child.end));
  }
  co_await team.send(parent, held.blocks(place, tree.end()));
  for (int at = 0; place == 0 && at < team.size(); ++at)
    copy_block(team, held.blocks(at, at + 1), call.out[held.rotation.rank_at(at)]);
}

}  // namespace

const Algorithm algorithms::gather_binomial{
    .name = "binomial",
    .serves = Collective::gather,
    .run = gather_on_tree,
    .bytes = {0, 16 << 20},
    .time = "log2(p) a + n b",
    .scratch = "n",
    .messages = one_message_a_rank,
};

const Algorithm algorithms::gatherv_binomial{
    .name = "binomial",
    .serves = Collective::gatherv,
    .run = gather_on_tree,
    .time = "2 log2(p) a + n b",
    .scratch = "n",
    .messages = two_messages_a_rank,
};

}  // namespace plumb
