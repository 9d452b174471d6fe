#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

struct GatherRound : Round {
  bool is_root() const { return team.rank() == call.root; }
  bool sends_to(int peer) const { return peer == call.root; }
  Buffer outgoing(int) const { return call.in; }
  void meanwhile() const {
    if (is_root() && !call.in_place) copy_block(team, call.in, call.out[call.root]);
  }
  bool hears_from(int) const { return is_root(); }
  Buffer landing(int peer) const { return call.out[peer]; }
};

}  // namespace

const Algorithm algorithms::gather_flat{
    .name = "flat",
    .serves = gathers,
    .run = run_round<GatherRound>,
    .run_now = run_round_now<GatherRound>,
    .needs = need::one_node,
    .time = "a + n b",
    .messages = one_message_a_rank,
};

}  // namespace plumb
