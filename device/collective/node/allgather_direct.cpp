#include "device/collective/node/direct.hpp"

namespace plumb {
namespace {

// Each rank writes its block to all, a chunk at a time, so that it reads the block only once.
Task allgather_between_buffers(Team team, const Call& call, int) {
  DirectAccess access(team, call);
  access.use(call.in);
  for (int peer = 0; peer < team.size(); ++peer) access.offer(peer, {}, call.out[peer]);
  co_await access.open();
  if (access.works()) {
    const size_t chunk = chunk_bytes(team);
    for (size_t offset = 0; offset < call.in.bytes(); offset += chunk) {
      const Buffer piece = clip(call.in, offset, chunk);
      for (int distance = 1; distance < team.size(); ++distance)
        access.write(team.ahead(distance), offset, piece);
      if (!call.in_place) copy_block(team, piece, clip(call.out[team.rank()], offset, chunk));
    }
    co_await access.close();
  }
  if (!access.works()) co_await algorithms::allgather_flat.run(team, call, 0);
}

}  // namespace

const Algorithm algorithms::allgather_direct{
    .name = "direct",
    .serves = allgathers,
    .run = allgather_between_buffers,
    .needs = direct_needs,
    .time = "2 a + n b",
    .messages = all_pairs_twice,
};

}  // namespace plumb
