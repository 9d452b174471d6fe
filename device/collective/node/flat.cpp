#include "device/collective/node/flat.hpp"

namespace plumb {

[[gnu::noinline]] void fold_slots(Team team, const Call& call, Buffer own, std::byte* slots) {
  if (team.size() == 1) return copy(own, call.out);
  const auto slot = [&](int rank) { return Buffer(slots + rank * own.bytes(), own.bytes()); };
  // Until its slot is written, this rank's operand is read where it is.
  int unmoved = team.rank();
  const auto merge = [&](int left, int right, const Buffer& out) {
    combine(call.reduction, left == unmoved ? own : slot(left),
            right == unmoved ? own : slot(right), out);
    if (left == unmoved) unmoved = nobody;
  };
  const Hypercube cube(team.size());
  const int half = cube.corners() / 2;
  for (int rank = 0; cube.is_paired(rank); rank += 2) merge(rank, rank + 1, slot(rank));
  for (int distance = 1; distance < half; distance *= 2)
    for (int corner = 0; corner < cube.corners(); corner += 2 * distance)
      merge(cube.rank_at(corner), cube.rank_at(corner + distance), slot(cube.rank_at(corner)));
  merge(0, cube.rank_at(half), call.out);
}

[[gnu::noinline]] void wait_for_message(Operation& operation, int from, Buffer into) {
  Batch batch{Team(operation)};
  batch.receive(from, into);
  operation.view().services().progress.run(batch.finish());
}

[[gnu::noinline]] void wait_for_round(Operation& operation, const Call& call, int first_peer,
                                      Task (*resume)(Team, const Call&, int)) {
  operation.view().services().progress.run(resume(Team(operation), call, first_peer));
}

}  // namespace plumb
