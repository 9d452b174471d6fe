#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Up a tree to rank 0, which keeps rank order, and down again.
Task reduce_then_broadcast(Team team, const Call& call, int radix) {
  co_await tree_reduce(team, call.reduction, call.in, call.out, 0, radix);
  co_await tree_broadcast(team, call.out, 0, radix);
}

}  // namespace

const Algorithm algorithms::allreduce_reduce_bcast{
    .name = "reduce_bcast",
    .serves = Collective::allreduce,
    .run = reduce_then_broadcast,
    .radix = 4,
    .time = "logk(p) (2 a + (k - 1) n (2 b + c))",
    .scratch = "n",
    .messages = two_messages_a_rank,
};

}  // namespace plumb
