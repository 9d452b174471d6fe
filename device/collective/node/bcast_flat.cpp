#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

Task bcast_in_one_round(Team team, const Call& call, int) {
  if (team.rank() != call.root) {
    co_await team.receive(call.root, call.out);
    co_return;
  }
  for (int distance = 1; distance < team.size(); ++distance)
    co_await team.send(team.ahead(distance), call.out);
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
