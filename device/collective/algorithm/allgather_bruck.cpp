#include "device/collective/algorithm/parts.hpp"

namespace plumb {

// A rank holds the blocks from its own onwards, and doubles them each round from the rank that
// holds the next ones. A run that wraps past the last block goes as two messages, so nothing is
// rotated.
Task bruck_allgather(Team team, Blocks blocks, int source) {
  const int size = team.size();
  const Rotation rotation(size, source == nobody ? 0 : source);
  const int mine = rotation.place_of(team.rank());
  for (int distance = 1; distance < size; distance *= 2) {
    const int count = std::min(distance, size - distance);
    const int theirs = rotation.place_of(team.ahead(distance));
    const int to = team.behind(distance) == source ? nobody : team.behind(distance);
    const int from = team.rank() == source ? nobody : team.ahead(distance);
    const int sent_past = std::max(0, mine + count - size);
    const int received_past = std::max(0, theirs + count - size);
    co_await team.exchange(to, blocks.range(mine, mine + count - sent_past), from,
                           blocks.range(theirs, theirs + count - received_past));
    const int again_to = sent_past != 0 ? to : nobody;
    const int again_from = received_past != 0 ? from : nobody;
    co_await team.exchange(again_to, blocks.range(0, sent_past), again_from,
                           blocks.range(0, received_past));
  }
}

int64_t bruck_allgather_messages(int64_t ranks) {
  return ranks * ceil_log2(ranks) + ranks - 1 - ceil_log2(ranks);
}

const Algorithm algorithms::allgather_bruck{
    .name = "bruck",
    .serves = allgathers,
    .run =
        [](Team team, const Call& call, int) {
          return allgather_adjacent(
              team, call, [](Team all, Blocks blocks) { return bruck_allgather(all, blocks); });
        },
    .time = "log2(p) a + n b",
    .scratch = "n for allgatherv",
    .messages = [](const Problem& problem) { return bruck_allgather_messages(problem.ranks); },
};

}  // namespace plumb
