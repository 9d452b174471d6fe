#include "device/collective/node/direct.hpp"

namespace plumb {
namespace {

// Each rank reads its share of every input, and writes each chunk of the result to all while it is
// still in the cache.
Task allreduce_between_buffers(Team team, const Call& call, int) {
  const Blocks in = shares_of(call.in, team.size(), *call.reduction);
  const Blocks out = shares_of(call.out, team.size(), *call.reduction);
  DirectAccess access(team, call);
  for (int peer = 0; peer < team.size(); ++peer) access.offer(peer, in[peer], out[peer]);
  co_await access.open();
  if (access.works()) {
    const size_t chunk = whole_elements(chunk_bytes(team), call);
    for (size_t offset = 0; offset < in[team.rank()].bytes(); offset += chunk) {
      const Buffer result = clip(out[team.rank()], offset, chunk);
      access.reduce(call.reduction, offset, clip(in[team.rank()], offset, chunk), result);
      for (int distance = 1; distance < team.size(); ++distance)
        access.write(team.ahead(distance), offset, result);
    }
    co_await access.close();
  }
  if (!access.works()) co_await algorithms::allreduce_recursive_doubling.run(team, call, 0);
}

}  // namespace

const Algorithm algorithms::allreduce_direct{
    .name = "direct",
    .serves = Collective::allreduce,
    .run = allreduce_between_buffers,
    .needs = direct_needs | need::commutative_op,
    .time = "2 a + n (2 b + c) (p - 1) / p",
    .scratch = "chunk",
    .messages = all_pairs_twice,
};

}  // namespace plumb
