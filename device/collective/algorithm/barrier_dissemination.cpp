#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// In each round a rank signals the one `distance` ahead, so all hear from all in log2 p rounds.
Task disseminate(Team team, const Call&, int) {
  for (int distance = 1; distance < team.size(); distance *= 2)
    co_await team.exchange(team.ahead(distance), team.behind(distance));
}

}  // namespace

const Algorithm algorithms::barrier_dissemination{
    .name = "dissemination",
    .serves = Collective::barrier,
    .run = disseminate,
    .time = "log2(p) a",
    .messages = [](const Problem& problem) { return problem.ranks * ceil_log2(problem.ranks); },
};

}  // namespace plumb
