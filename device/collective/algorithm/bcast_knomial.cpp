#include "device/collective/algorithm/parts.hpp"

namespace plumb {

// The largest subtree is served first, since it has the furthest to go.
Task tree_broadcast(Team team, Buffer data, int root, int radix, int holder) {
  const Rotation rotation(team.size(), root);
  const KnomialTree tree(team.size(), rotation.place_of(team.rank()), radix);
  if (team.rank() != root && team.rank() != holder)
    co_await team.receive(rotation.rank_at(tree.parent()), data);
  if (tree.children() == 0) co_return;
  Batch batch(team);
  for (int index = tree.children() - 1; index >= 0; --index) {
    const int child = rotation.rank_at(tree.child(index).first);
    if (child != holder) batch.send(child, data);
  }
  co_await batch.finish();
}

const Algorithm algorithms::bcast_knomial{
    .name = "knomial",
    .serves = Collective::bcast,
    .run = [](Team team, const Call& call,
              int radix) { return tree_broadcast(team, call.out, call.root, radix); },
    .radix = 4,
    .time = "logk(p) (a + (k - 1) n b)",
    .messages = one_message_a_rank,
};

}  // namespace plumb
