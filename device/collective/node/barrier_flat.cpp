#include "device/collective/node/flat.hpp"

namespace plumb {
namespace {

Task barrier_in_one_round(Team team, const Call&, int) {
  Batch sends(team);
  for (int distance = 1; distance < team.size(); ++distance) sends.send(team.ahead(distance), {});
  for (int distance = 1; distance < team.size(); ++distance)
    co_await team.receive(team.behind(distance));
  co_await sends.finish();
}

}  // namespace

const Algorithm algorithms::barrier_flat{
    .name = "flat",
    .serves = Collective::barrier,
    .run = barrier_in_one_round,
    .needs = need::one_node,
    .time = "a",
    .messages = all_pairs,
};

}  // namespace plumb
