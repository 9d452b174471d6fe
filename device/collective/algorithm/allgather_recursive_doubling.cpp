#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Ranks `distance` apart swap the aligned runs of blocks that they hold.
Task allgather_by_doubling(Team team, Blocks blocks) {
  for (int distance = 1; distance < team.size(); distance *= 2) {
    const int peer = team.rank() ^ distance;
    const int mine = team.rank() & -distance;
    const int theirs = peer & -distance;
    co_await team.exchange(peer, blocks.range(mine, mine + distance), peer,
                           blocks.range(theirs, theirs + distance));
  }
}

}  // namespace

const Algorithm algorithms::allgather_recursive_doubling{
    .name = "recursive_doubling",
    .serves = allgathers,
    .run = [](Team team, const Call& call,
              int) { return allgather_adjacent(team, call, allgather_by_doubling); },
    .needs = need::power_of_two,
    .time = "log2(p) a + n b",
    .scratch = "n for allgatherv",
    .messages = hypercube_messages,
};

}  // namespace plumb
