#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// After the round at distance d, a rank has combined the 2 d ranks that end with its own.
Task inclusive_scan_by_doubling(Team team, const Call& call) {
  Partial partial(team.pool(), call.reduction, call.in, call.out);
  for (int distance = 1; distance < team.size(); distance *= 2) {
    const int to = distance < team.size() - team.rank() ? team.rank() + distance : nobody;
    const int from = distance <= team.rank() ? team.rank() - distance : nobody;
    const Buffer landing = from == nobody ? Buffer() : partial.landing();
    co_await team.exchange(to, partial.value(), from, landing);
    if (from != nobody) partial.absorb(true);
  }
  partial.settle();
}

// The same rounds. What arrives goes both into the result and into what is passed on.
Task exclusive_scan_by_doubling(Team team, const Call& call) {
  const Scratch scratch = team.scratch(team.rank() == 0 ? 0 : 2 * call.bytes);
  const Buffer arrived = clip(buffer_of(scratch), 0, call.bytes);
  const Buffer inclusive = clip(buffer_of(scratch), call.bytes, call.bytes);
  Buffer passing = call.in;
  for (int distance = 1; distance < team.size(); distance *= 2) {
    const int to = distance < team.size() - team.rank() ? team.rank() + distance : nobody;
    const int from = distance <= team.rank() ? team.rank() - distance : nobody;
    co_await team.exchange(to, passing, from, arrived);
    if (from == nobody) continue;
    if (to != nobody) combine(call.reduction, arrived, passing, inclusive);
    passing = inclusive;
    if (distance == 1)
      copy(arrived, call.out);
    else
      combine(call.reduction, arrived, call.out, call.out);
  }
}

Task scan_by_doubling(Team team, const Call& call, int) {
  if (call.collective == Collective::scan) return inclusive_scan_by_doubling(team, call);
  return exclusive_scan_by_doubling(team, call);
}

}  // namespace

const Algorithm algorithms::scan_recursive_doubling{
    .name = "recursive_doubling",
    .serves = scans,
    .run = scan_by_doubling,
    .reproducible = true,
    .time = "log2(p) (a + n (b + c))",
    .scratch = "2 n",
    .messages =
        [](const Problem& problem) {
          const int rounds = ceil_log2(problem.ranks);
          return problem.ranks * rounds - ((int64_t{1} << rounds) - 1);
        },
};

}  // namespace plumb
