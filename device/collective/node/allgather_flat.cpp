#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

struct AllgatherRound : CopyingRound<AllgatherRound> {
  Buffer outgoing(int) const { return call.in; }
  Buffer landing(int peer) const { return call.out[peer]; }
};

}  // namespace

const Algorithm algorithms::allgather_flat{
    .name = "flat",
    .serves = allgathers,
    .run = run_round<AllgatherRound>,
    .run_now = run_round_now<AllgatherRound>,
    .needs = need::one_node,
    .time = "a + n b",
    .messages = all_pairs,
};

}  // namespace plumb
