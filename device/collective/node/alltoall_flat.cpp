#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

struct AlltoallRound : CopyingRound<AlltoallRound> {
  Buffer outgoing(int peer) const { return call.in[peer]; }
  Buffer landing(int peer) const { return call.out[peer]; }
};

}  // namespace

const Algorithm algorithms::alltoall_flat{
    .name = "flat",
    .serves = alltoalls,
    .run = run_round<AlltoallRound>,
    .run_now = run_round_now<AlltoallRound>,
    .needs = need::one_node | need::separate_buffers,
    .time = "a + n b",
    .messages = all_pairs,
};

}  // namespace plumb
