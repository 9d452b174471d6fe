#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

struct ScatterRound : Round {
  bool is_root() const { return team.rank() == call.root; }
  bool sends_to(int) const { return is_root(); }
  Buffer outgoing(int peer) const { return call.in[peer]; }
  void meanwhile() const {
    if (is_root() && !call.in_place) copy_block(team, call.in[call.root], call.out);
  }
  bool hears_from(int peer) const { return peer == call.root; }
  Buffer landing(int) const { return call.out; }
};

}  // namespace

const Algorithm algorithms::scatter_flat{
    .name = "flat",
    .serves = scatters,
    .run = run_round<ScatterRound>,
    .run_now = run_round_now<ScatterRound>,
    .needs = need::one_node,
    .time = "a + n b",
    .messages = one_message_a_rank,
};

}  // namespace plumb
