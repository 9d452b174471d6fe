#include "device/collective/node/direct.hpp"

namespace plumb {
namespace {

// Each rank reads its share of every input, and writes the result to the root, a chunk at a time.
Task reduce_between_buffers(Team team, const Call& call, int) {
  const bool is_root = team.rank() == call.root;
  const Blocks in = shares_of(call.in, team.size(), *call.reduction);
  const Blocks out = shares_of(call.out, team.size(), *call.reduction);
  DirectAccess access(team, call);
  for (int peer = 0; peer < team.size(); ++peer) access.offer(peer, in[peer], out[peer]);
  co_await access.open();
  if (access.works()) {
    const Buffer share = in[team.rank()];
    const size_t chunk = whole_elements(chunk_bytes(team), call);
    const Scratch scratch = team.scratch(is_root ? 0 : std::min(chunk, share.bytes()));
    for (size_t offset = 0; offset < share.bytes(); offset += chunk) {
      const Buffer own = clip(share, offset, chunk);
      const Buffer result =
          is_root ? clip(out[call.root], offset, chunk) : Buffer(scratch.data(), own.bytes());
      access.reduce(call.reduction, offset, own, result);
      if (!is_root) access.write(call.root, offset, result);
    }
    co_await access.close();
  }
  if (!access.works()) co_await tree_reduce(team, call.reduction, call.in, call.out, call.root, 2);
}

}  // namespace

const Algorithm algorithms::reduce_direct{
    .name = "direct",
    .serves = Collective::reduce,
    .run = reduce_between_buffers,
    .needs = direct_needs | need::commutative_op,
    .time = "2 a + n (b + c)",
    .scratch = "2 chunk",
    .messages = all_pairs_twice,
};

}  // namespace plumb
