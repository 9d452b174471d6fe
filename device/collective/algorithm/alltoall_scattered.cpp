#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// The pairwise rounds, `window` of them in flight at once, so that one late peer holds up little.
Task alltoall_in_window(Team team, const Call& call, int window) {
  Batch batch(team);
  for (int distance = 1; distance < team.size(); ++distance) {
    if (distance > window) co_await batch.shrink_to(2 * (window - size_t{1}));
    batch.receive(team.behind(distance), call.out[team.behind(distance)]);
    batch.send(team.ahead(distance), call.in[team.ahead(distance)]);
  }
  copy_block(team, call.in[team.rank()], call.out[team.rank()]);
  co_await batch.finish();
}

}  // namespace

const Algorithm algorithms::alltoall_scattered{
    .name = "scattered",
    .serves = alltoalls,
    .run = alltoall_in_window,
    .needs = need::separate_buffers,
    .radix = 16,
    .time = "(p - 1) a / k + n b",
    .messages = all_pairs,
};

}  // namespace plumb
