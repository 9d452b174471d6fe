#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

struct ReduceScatterRound : ReducingRound {
  Buffer outgoing(int peer) const { return call.in[peer]; }
  void meanwhile() { own = call.in[team.rank()]; }
};

}  // namespace

const Algorithm algorithms::reduce_scatter_flat{
    .name = "flat",
    .serves = reduce_scatters,
    .run = run_round<ReduceScatterRound>,
    .run_now = run_round_now<ReduceScatterRound>,
    .needs = need::one_node,
    .bytes = {0, 64 << 10},
    .reproducible = true,
    .time = "a + n (b + c)",
    .scratch = "p times the rank's block",
    .messages = all_pairs,
};

}  // namespace plumb
