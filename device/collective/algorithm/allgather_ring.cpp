#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Each rank passes on the block that it received the round before. Its own leaves from the input,
// and is copied only afterwards.
Task allgather_round_ring(Team team, const Call& call, int) {
  Buffer passing = call.in;
  for (int step = 1; step < team.size(); ++step) {
    const Buffer coming = call.out[team.behind(step)];
    co_await team.exchange(team.ahead(1), passing, team.behind(1), coming);
    passing = coming;
  }
  if (!call.in_place) copy_block(team, call.in, call.out[team.rank()]);
}

}  // namespace

Task ring_allgather(Team team, Blocks blocks) {
  const Call call{.in_place = true, .in = blocks[team.rank()], .out = blocks};
  co_await allgather_round_ring(team, call, 0);
}

const Algorithm algorithms::allgather_ring{
    .name = "ring",
    .serves = allgathers,
    .run = allgather_round_ring,
    .time = "(p - 1) a + n b",
    .messages = all_pairs,
};

}  // namespace plumb
