#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// One block out and one block in, each round.
Task alltoall_by_pairs(Team team, const Call& call, int) {
  for (int distance = 1; distance < team.size(); ++distance) {
    const int to = team.ahead(distance);
    const int from = team.behind(distance);
    co_await team.exchange(to, call.in[to], from, call.out[from]);
  }
  copy_block(team, call.in[team.rank()], call.out[team.rank()]);
}

}  // namespace

const Algorithm algorithms::alltoall_pairwise{
    .name = "pairwise",
    .serves = alltoalls,
    .run = alltoall_by_pairs,
    .needs = need::separate_buffers,
    .time = "(p - 1) a + n b",
    .messages = all_pairs,
};

}  // namespace plumb
