#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

struct AllreduceRound : ReducingRound {
  Buffer outgoing(int) const { return call.in; }
  void meanwhile() { own = call.in; }
};

}  // namespace

const Algorithm algorithms::allreduce_flat{
    .name = "flat",
    .serves = Collective::allreduce,
    .run = run_round<AllreduceRound>,
    .run_now = run_round_now<AllreduceRound>,
    .needs = need::one_node,
    .bytes = {0, 16 << 10},
    .reproducible = true,
    .time = "a + (p - 1) n (b + c)",
    .scratch = "p n",
    .messages = all_pairs,
};

}  // namespace plumb
