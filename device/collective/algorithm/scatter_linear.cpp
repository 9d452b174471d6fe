#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// The root sends to every rank, with `window` messages in flight at a time.
Task scatter_directly(Team team, const Call& call, int window) {
  if (team.rank() != call.root) {
    co_await team.receive(call.root, call.out);
    co_return;
  }
  Batch batch(team);
  for (int distance = 1; distance < team.size(); ++distance) {
    if (distance > window) co_await batch.shrink_to(window - 1);
    batch.send(team.ahead(distance), call.in[team.ahead(distance)]);
  }
  if (!call.in_place) co_await copy_block_between_polls(team, call.in[call.root], call.out);
  co_await batch.finish();
}

}  // namespace

const Algorithm algorithms::scatter_linear{
    .name = "linear",
    .serves = scatters,
    .run = scatter_directly,
    .radix = 64,
    .time = "(p - 1) a + n b",
    .messages = one_message_a_rank,
};

}  // namespace plumb
