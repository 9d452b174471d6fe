#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Every rank sends to the root, which has `window` receives posted at a time.
Task gather_directly(Team team, const Call& call, int window) {
  if (team.rank() != call.root) {
    co_await team.send(call.root, call.in);
    co_return;
  }
  Batch batch(team);
  for (int distance = 1; distance < team.size(); ++distance) {
    if (distance > window) co_await batch.shrink_to(window - 1);
    batch.receive(team.ahead(distance), call.out[team.ahead(distance)]);
  }
  // Senders of long blocks that are here already are not kept waiting for the root's own.
  if (call.in.bytes() > protocol::longest_push) {
    co_await team.services().messenger.scheduler().next_round();
    if (team.services().messenger.has_large_transfers()) co_await batch.finish();
  }
  if (!call.in_place) copy_block(team, call.in, call.out[call.root]);
  co_await batch.finish();
}

}  // namespace

const Algorithm algorithms::gather_linear{
    .name = "linear",
    .serves = gathers,
    .run = gather_directly,
    .radix = 64,
    .time = "(p - 1) a + n b",
    .messages = one_message_a_rank,
};

}  // namespace plumb
