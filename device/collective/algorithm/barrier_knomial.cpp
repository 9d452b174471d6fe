#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Arrivals go up a tree, and the release comes down it.
Task barrier_on_tree(Team team, const Call&, int radix) {
  const Buffer nothing;
  co_await tree_reduce(team, nullptr, nothing, nothing, 0, radix);
  co_await tree_broadcast(team, nothing, 0, radix);
}

}  // namespace

const Algorithm algorithms::barrier_knomial{
    .name = "knomial",
    .serves = Collective::barrier,
    .run = barrier_on_tree,
    .radix = 4,
    .time = "2 logk(p) a",
    .messages = two_messages_a_rank,
};

}  // namespace plumb
