#include "device/collective/algorithm/parts.hpp"

namespace plumb {

// Near ranks exchange first. That keeps rank order, and keeps the largest halves on the node.
Task halve_vector(Team team, Hypercube cube, const Reduction* reduction, Buffer in, Buffer work) {
  const int rank = team.rank();
  if (cube.sits_out(rank)) {
    co_await team.send(rank ^ 1, in);
    co_return;
  }
  Buffer source = in;
  if (cube.is_paired(rank)) {
    Partial partial(team.pool(), reduction, in, work);
    co_await team.receive(rank ^ 1, partial.landing());
    partial.absorb(rank & 1);
    source = work;
  }
  const int corner = cube.corner_of(rank);
  for (int distance = 1; distance < cube.corners(); distance *= 2) {
    const int peer = cube.rank_at(corner ^ distance);
    const Buffer given = share_of(source, *reduction, corner ^ distance, 2 * distance);
    Partial kept(team.pool(), reduction, share_of(source, *reduction, corner, 2 * distance),
                 share_of(work, *reduction, corner, 2 * distance));
    co_await team.exchange(peer, given, peer, kept.landing());
    kept.absorb(peer < rank);
    source = work;
  }
  copy(source, work);
}

}  // namespace plumb
