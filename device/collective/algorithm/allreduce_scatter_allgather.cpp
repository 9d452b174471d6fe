#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Rabenseifner's allreduce: recursive halving, and then recursive doubling of the shares.
Task halve_then_double(Team team, const Call& call, int) {
  const Hypercube cube(team.size());
  const int rank = team.rank();
  co_await halve_vector(team, cube, call.reduction, call.in, call.out);
  if (cube.sits_out(rank)) {
    co_await team.receive(rank - 1, call.out);
    co_return;
  }
  const int corner = cube.corner_of(rank);
  for (int distance = cube.corners() / 2; distance > 0; distance /= 2) {
    const int peer = cube.rank_at(corner ^ distance);
    co_await team.exchange(peer, share_of(call.out, *call.reduction, corner, 2 * distance), peer,
                           share_of(call.out, *call.reduction, corner ^ distance, 2 * distance));
  }
  if (cube.is_paired(rank)) co_await team.send(rank + 1, call.out);
}

}  // namespace

const Algorithm algorithms::allreduce_scatter_allgather{
    .name = "reduce_scatter_allgather",
    .serves = Collective::allreduce,
    .run = halve_then_double,
    .reproducible = true,
    .time = "2 log2(p) a + n (2 b + c)",
    .scratch = "n",
    .messages =
        [](const Problem& problem) {
          const Hypercube cube(static_cast<int>(problem.ranks));
          return 2 * (cube.pairs() + int64_t{cube.corners()} * cube.dimensions());
        },
};

}  // namespace plumb
