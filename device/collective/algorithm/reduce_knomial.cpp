#include "device/collective/algorithm/parts.hpp"

namespace plumb {

Task tree_reduce(Team team, const Reduction* reduction, Buffer in, Buffer out, int root,
                 int radix) {
  const Rotation rotation(team.size(), root);
  const KnomialTree tree(team.size(), rotation.place_of(team.rank()), radix);
  Partial partial(team.pool(), reduction, in, out);
  for (int index = 0; index < tree.children(); ++index) {
    co_await team.receive(rotation.rank_at(tree.child(index).first), partial.landing());
    partial.absorb(false);
  }
  if (team.rank() == root)
    partial.settle();
  else
    co_await team.send(rotation.rank_at(tree.parent()), partial.value());
}

const Algorithm algorithms::reduce_knomial{
    .name = "knomial",
    .serves = Collective::reduce,
    .run =
        [](Team team, const Call& call, int radix) {
          return tree_reduce(team, call.reduction, call.in, call.out, call.root, radix);
        },
    .needs = need::commutative_op,
    .radix = 4,
    .time = "logk(p) (a + (k - 1) n (b + c))",
    .scratch = "2 n",
    .messages = one_message_a_rank,
};

}  // namespace plumb
