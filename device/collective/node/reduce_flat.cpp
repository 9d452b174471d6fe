#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

struct ReduceRound : ReducingRound {
  bool is_root() const { return team.rank() == call.root; }
  bool sends_to(int peer) const { return peer == call.root; }
  Buffer outgoing(int) const { return call.in; }
  void meanwhile() { own = call.in; }
  bool hears_from(int) const { return is_root(); }
  void finish() const {
    if (is_root()) ReducingRound::finish();
  }
};

}  // namespace

const Algorithm algorithms::reduce_flat{
    .name = "flat",
    .serves = Collective::reduce,
    .run = run_round<ReduceRound>,
    .run_now = run_round_now<ReduceRound>,
    .needs = need::one_node,
    .bytes = {0, 16 << 10},
    .reproducible = true,
    .time = "a + (p - 1) n (b + c)",
    .scratch = "p n",
    .messages = one_message_a_rank,
};

}  // namespace plumb
