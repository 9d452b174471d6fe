#include "device/collective/node/direct.hpp"

namespace plumb {
namespace {

// Each rank reads its block of every input, and combines each chunk while it is in the cache.
Task reduce_scatter_between_buffers(Team team, const Call& call, int) {
  DirectAccess access(team, call);
  for (int peer = 0; peer < team.size(); ++peer) access.offer(peer, call.in[peer], {});
  co_await access.open();
  if (access.works()) {
    const size_t chunk = whole_elements(chunk_bytes(team), call);
    for (size_t offset = 0; offset < call.out.bytes(); offset += chunk)
      access.reduce(call.reduction, offset, clip(call.in[team.rank()], offset, chunk),
                    clip(call.out, offset, chunk));
    co_await access.close();
  }
  if (!access.works()) co_await algorithms::reduce_scatter_pairwise.run(team, call, 0);
}

}  // namespace

const Algorithm algorithms::reduce_scatter_direct{
    .name = "direct",
    .serves = reduce_scatters,
    .run = reduce_scatter_between_buffers,
    .needs = direct_needs | need::commutative_op,
    .time = "2 a + n (b + c) (p - 1) / p",
    .scratch = "chunk",
    .messages = all_pairs_twice,
};

}  // namespace plumb
