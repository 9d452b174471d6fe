#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Chunks flow from the root round the ring: a rank passes one on while it receives the next.
Task broadcast_along_chain(Team team, const Call& call, int) {
  const int previous = team.rank() == call.root ? nobody : team.behind(1);
  const int next = team.ahead(1) == call.root ? nobody : team.ahead(1);
  const size_t chunk = chunk_bytes(team);
  Buffer held = clip(call.out, 0, chunk);
  co_await team.receive(previous, held);
  for (size_t offset = chunk; offset < call.bytes; offset += chunk) {
    const Buffer coming = clip(call.out, offset, chunk);
    co_await team.exchange(next, held, previous, coming);
    held = coming;
  }
  co_await team.send(next, held);
}

}  // namespace

const Algorithm algorithms::bcast_chain{
    .name = "chain",
    .serves = Collective::bcast,
    .run = broadcast_along_chain,
    .time = "(p - 2 + n / chunk) (a + chunk b)",
    .messages =
        [](const Problem& problem) {
          return (problem.ranks - 1) * chunks_in(problem.bytes, problem.chunk_bytes);
        },
};

}  // namespace plumb
