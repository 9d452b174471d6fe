#include "device/collective/node/flat.hpp"

namespace plumb {

[[gnu::noinline]] void ReducingRound::fold() const {
  copy(own, landing(team.rank()));
  const Hypercube cube(team.size());
  for (int rank = 0; cube.is_paired(rank); rank += 2)
    combine(call.reduction, landing(rank), landing(rank + 1), landing(rank));
  for (int distance = 1; distance < cube.corners(); distance *= 2) {
    for (int corner = 0; corner < cube.corners(); corner += 2 * distance) {
      const Buffer left = landing(cube.rank_at(corner));
      combine(call.reduction, left, landing(cube.rank_at(corner + distance)), left);
    }
  }
  copy(landing(0), call.out);
}

[[gnu::noinline]] void wait_for_message(Operation& operation, int from, Buffer into) {
  Batch batch{Team(operation)};
  batch.receive(from, into);
  wait_for_batch(operation, batch);
}

[[gnu::noinline]] void wait_for_batch(Operation& operation, Batch& batch) {
  operation.view().services().progress.run(batch.finish());
}

}  // namespace plumb
