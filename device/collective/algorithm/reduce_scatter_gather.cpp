#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Rabenseifner's reduce: recursive halving, and then the shares are gathered back the same way.
Task halve_then_gather(Team team, const Call& call, int) {
  const Hypercube cube(team.size(), call.root);
  const bool sits_out = cube.sits_out(team.rank());
  const bool is_root = team.rank() == call.root;
  const Scratch scratch = team.scratch(is_root || sits_out ? 0 : call.bytes);
  const Buffer work = is_root ? Buffer(call.out) : buffer_of(scratch);
  co_await halve_vector(team, cube, call.reduction, call.in, work);
  if (sits_out) co_return;
  const int corner = cube.corner_of(team.rank());
  for (int distance = cube.corners() / 2; distance > 0; distance /= 2) {
    const int peer = cube.rank_at(corner ^ distance);
    if ((corner ^ cube.corner_of(call.root)) & distance) {
      co_await team.send(peer, share_of(work, *call.reduction, corner, 2 * distance));
      co_return;
    }
    co_await team.receive(peer, share_of(work, *call.reduction, corner ^ distance, 2 * distance));
  }
}

}  // namespace

const Algorithm algorithms::reduce_scatter_gather{
    .name = "reduce_scatter_gather",
    .serves = Collective::reduce,
    .run = halve_then_gather,
    .reproducible = true,
    .time = "2 log2(p) a + n (2 b + c)",
    .scratch = "1.5 n",
    .messages =
        [](const Problem& problem) {
          const Hypercube cube(static_cast<int>(problem.ranks));
          return problem.ranks - 1 + int64_t{cube.corners()} * cube.dimensions();
        },
};

}  // namespace plumb
