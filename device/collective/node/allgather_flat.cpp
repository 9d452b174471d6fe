#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

Task allgather_in_one_round(Team team, const Call& call, int) {
  Batch sends(team);
  for (int distance = 1; distance < team.size(); ++distance)
    sends.send(team.ahead(distance), call.in);
  if (!call.in_place) copy_block(team, call.in, call.out[team.rank()]);
  for (int distance = 1; distance < team.size(); ++distance)
    co_await team.receive(team.behind(distance), call.out[team.behind(distance)]);
  co_await sends.finish();
}

}  // namespace

const Algorithm algorithms::allgather_flat{
    .name = "flat",
    .serves = allgathers,
    .run = allgather_in_one_round,
    .needs = need::one_node,
    .time = "a + n b",
    .messages = all_pairs,
};

}  // namespace plumb
