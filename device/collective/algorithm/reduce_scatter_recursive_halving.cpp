#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Halving between near ranks first keeps rank order, but leaves a corner with the part of the
// vector at its bit-reversed number. So the blocks are first laid out in that order, which this
// returns.
ScratchArray<Buffer> lay_out_for_halving(Team team, const Hypercube& cube, const Blocks& in,
                                         const Buffer& work) {
  ScratchArray<Buffer> parts(team.pool(), cube.corners());
  size_t offset = 0;
  for (int part = 0; part < cube.corners(); ++part) {
    const auto corner =
        static_cast<int>(Hypercube::share(cube.corners(), part, cube.corners()).first);
    const size_t start = offset;
    for (int rank = cube.first_at(corner); rank < cube.first_at(corner + 1); ++rank) {
      copy(in[rank], work.slice(offset, in[rank].bytes()));
      offset += in[rank].bytes();
    }
    parts[part] = work.slice(start, offset - start);
  }
  return parts;
}

Task reduce_scatter_by_halving(Team team, const Call& call, int) {
  const Hypercube cube(team.size());
  const int rank = team.rank();
  const Scratch scratch = team.scratch(call.bytes);
  Buffer kept = buffer_of(scratch);
  const ScratchArray<Buffer> list = lay_out_for_halving(team, cube, call.in, kept);
  const Blocks parts(kept, list.data());
  if (cube.sits_out(rank)) {
    co_await team.exchange(rank - 1, kept, rank - 1, call.out);
    co_return;
  }
  if (cube.is_paired(rank)) {
    Partial partial(team.pool(), call.reduction, kept, kept);
    co_await team.receive(rank + 1, partial.landing());
    partial.absorb(false);
  }
  const int corner = cube.corner_of(rank);
  for (int distance = 1, first = 0, half = cube.corners() / 2; half > 0; distance *= 2, half /= 2) {
    const int peer = cube.rank_at(corner ^ distance);
    const int given = peer < rank ? first : first + half;
    if (peer < rank) first += half;
    kept = parts.range(first, first + half);
    Partial partial(team.pool(), call.reduction, kept, kept);
    co_await team.exchange(peer, parts.range(given, given + half), peer, partial.landing());
    partial.absorb(peer < rank);
  }
  copy(kept, call.out);
  if (cube.is_paired(rank)) co_await team.send(rank + 1, clip(kept, call.out.bytes(), SIZE_MAX));
}

}  // namespace

const Algorithm algorithms::reduce_scatter_recursive_halving{
    .name = "recursive_halving",
    .serves = reduce_scatters,
    .run = reduce_scatter_by_halving,
    .reproducible = true,
    .time = "log2(p) a + n (b + c)",
    .scratch = "2 n",
    .messages = hypercube_messages,
};

}  // namespace plumb
