#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

Task bcast_in_one_round(Team team, const Call& call, int) {
  if (team.rank() != call.root) {
    co_await team.receive(call.root, call.out);
    co_return;
  }
  // With all in flight together, the receivers of a large message copy it at the same time.
  Batch sends(team);
  for (int distance = 2; distance < team.size(); ++distance)
    sends.send(team.ahead(distance), call.out);
  if (team.size() > 1) co_await team.send(team.ahead(1), call.out);
  if (team.size() > 2) co_await sends.finish();
}

}  // namespace

const Algorithm algorithms::bcast_flat{
    .name = "flat",
    .serves = Collective::bcast,
    .run = bcast_in_one_round,
    .needs = need::one_node,
    .time = "a + (p - 1) n b",
    .messages = one_message_a_rank,
};

}  // namespace plumb
