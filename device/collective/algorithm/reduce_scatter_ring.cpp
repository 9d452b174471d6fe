#include "device/collective/algorithm/parts.hpp"

namespace plumb {

// Each block starts just past its owner, and picks up a contribution at every rank on its way.
Task ring_reduce_scatter(Team team, const Reduction* reduction, Blocks in, Buffer out) {
  if (team.size() == 1) copy(in[0], out);
  const size_t largest = in.largest(team.size());
  const Scratch slots = team.scratch(largest * std::min(2, team.size() - 1));
  Buffer passing = in[team.behind(1)];
  for (int step = 2; step <= team.size(); ++step) {
    const Buffer own = in[team.behind(step)];
    const Buffer arrived(slots.data() + step % 2 * largest, own.bytes());
    co_await team.exchange(team.ahead(1), passing, team.behind(1), arrived);
    passing = step == team.size() ? out : arrived;
    combine(reduction, arrived, own, passing);
  }
}

const Algorithm algorithms::reduce_scatter_ring{
    .name = "ring",
    .serves = reduce_scatters,
    .run = [](Team team, const Call& call,
              int) { return ring_reduce_scatter(team, call.reduction, call.in, call.out); },
    .needs = need::commutative_op,
    .time = "(p - 1) a + n (b + c)",
    .scratch = "2 n / p",
    .messages = all_pairs,
};

}  // namespace plumb
