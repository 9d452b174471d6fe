#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// A block that has `distance` to go hops by each bit of that distance in turn.
Task alltoall_by_hops(Team team, const Call& call, int) {
  const int size = team.size();
  const size_t each = call.in[0].bytes();
  const Scratch scratch = team.scratch(2 * size * each);
  const Blocks slots(buffer_of(scratch), each);
  for (int distance = 0; distance < size; ++distance)
    copy(call.in[team.ahead(distance)], slots[distance]);
  for (int bit = 1; bit < size; bit *= 2) {
    // At most half of the blocks move in a round.
    int packed = size;
    for (int distance = bit; distance < size; distance = (distance + 1) | bit)
      copy(slots[distance], slots[packed++]);
    co_await team.exchange(team.ahead(bit), slots.range(size, packed), team.behind(bit),
                           slots.range(packed, 2 * packed - size));
    for (int distance = bit; distance < size; distance = (distance + 1) | bit)
      copy(slots[packed++], slots[distance]);
  }
  for (int distance = 0; distance < size; ++distance)
    copy_block(team, slots[distance], call.out[team.behind(distance)]);
}

}  // namespace

const Algorithm algorithms::alltoall_bruck{
    .name = "bruck",
    .serves = Collective::alltoall,
    .run = alltoall_by_hops,
    .bytes = {0, 4 << 20},
    .time = "log2(p) (a + n b / 2)",
    .scratch = "2 n",
    .messages = [](const Problem& problem) { return problem.ranks * ceil_log2(problem.ranks); },
};

}  // namespace plumb
