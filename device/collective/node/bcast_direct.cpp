#include "device/collective/node/direct.hpp"

namespace plumb {
namespace {

// Every rank reads from the root, which meanwhile writes the first p-th to each: all copy as much.
Task bcast_between_buffers(Team team, const Call& call, int) {
  const bool is_root = team.rank() == call.root;
  const Buffer head = call.out.slice(0, call.bytes / team.size());
  const Buffer tail = clip(call.out, head.bytes(), SIZE_MAX);
  DirectAccess access(team, call);
  for (int peer = 0; peer < team.size(); ++peer) {
    if (is_root) access.offer(peer, tail, {});
    if (!is_root && peer == call.root) access.offer(peer, {}, head);
  }
  co_await access.open();
  if (access.works()) {
    for (int distance = 1; is_root && distance < team.size(); ++distance)
      access.write(team.ahead(distance), 0, head);
    if (!is_root) access.read(call.root, 0, tail);
    co_await access.close();
  }
  if (!access.works()) co_await tree_broadcast(team, call.out, call.root, 2);
}

}  // namespace

const Algorithm algorithms::bcast_direct{
    .name = "direct",
    .serves = Collective::bcast,
    .run = bcast_between_buffers,
    .needs = direct_needs,
    .time = "2 a + n b (p - 1) / p",
    .messages = all_pairs_twice,
};

}  // namespace plumb
