#include "device/collective/node/flat.hpp"

namespace plumb {

Task collect_and_combine(Team team, const Reduction* reduction, Buffer own, Buffer out,
                         Batch& sends) {
  const Scratch scratch = team.scratch(own.bytes() * team.size());
  const Blocks slots(buffer_of(scratch), own.bytes());
  copy(own, slots[team.rank()]);
  for (int distance = 1; distance < team.size(); ++distance)
    co_await team.receive(team.behind(distance), slots[team.behind(distance)]);
  co_await sends.finish();

  const Hypercube cube(team.size());
  for (int rank = 0; cube.is_paired(rank); rank += 2)
    combine(reduction, slots[rank], slots[rank + 1], slots[rank]);
  for (int distance = 1; distance < cube.corners(); distance *= 2) {
    for (int corner = 0; corner < cube.corners(); corner += 2 * distance) {
      const Buffer left = slots[cube.rank_at(corner)];
      combine(reduction, left, slots[cube.rank_at(corner + distance)], left);
    }
  }
  copy(slots[0], out);
}

}  // namespace plumb
