#include "device/collective/node/direct.hpp"

namespace plumb {
namespace {

// Each rank writes every block where it belongs.
Task alltoall_between_buffers(Team team, const Call& call, int) {
  DirectAccess access(team, call);
  for (int peer = 0; peer < team.size(); ++peer) {
    access.use(call.in[peer]);
    access.offer(peer, {}, call.out[peer]);
  }
  co_await access.open();
  if (access.works()) {
    for (int distance = 1; distance < team.size(); ++distance)
      access.write(team.ahead(distance), 0, call.in[team.ahead(distance)]);
    copy_block(team, call.in[team.rank()], call.out[team.rank()]);
    co_await access.close();
  }
  if (!access.works()) co_await algorithms::alltoall_flat.run(team, call, 0);
}

}  // namespace

const Algorithm algorithms::alltoall_direct{
    .name = "direct",
    .serves = alltoalls,
    .run = alltoall_between_buffers,
    .needs = direct_needs | need::separate_buffers,
    .time = "2 a + n b",
    .messages = all_pairs_twice,
};

}  // namespace plumb
