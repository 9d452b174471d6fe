#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

// With all in flight together, the receivers of a large message copy it at the same time.
struct BcastRound : Round {
  bool sends_to(int) const { return team.rank() == call.root; }
  Buffer outgoing(int) const { return call.out; }
  bool hears_from(int peer) const { return peer == call.root; }
  Buffer landing(int) const { return call.out; }
};

}  // namespace

const Algorithm algorithms::bcast_flat{
    .name = "flat",
    .serves = Collective::bcast,
    .run = run_round<BcastRound>,
    .run_now = run_round_now<BcastRound>,
    .needs = need::one_node,
    .time = "a + (p - 1) n b",
    .messages = one_message_a_rank,
};

}  // namespace plumb
