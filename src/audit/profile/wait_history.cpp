#include "src/audit/profile/wait_history.hpp"

#include <algorithm>

namespace plumb::audit {

void WaitHistory::add(int cause, int64_t nanoseconds) {
  if (runs_[0].cause != cause) {
    // The shortest of the older half makes room, so that brief waits are slow to hide a long one.
    const auto length = [](const Run& run) { return run.end - run.start; };
    const auto shortest =
        std::ranges::min_element(runs_.rbegin(), runs_.rbegin() + runs_.size() / 2, {}, length);
    std::move_backward(runs_.begin(), shortest.base() - 1, shortest.base());
    runs_[0] = {cause, total_};
  }
  runs_[0].end = total_ += nanoseconds;
}

Excuse WaitHistory::since(int64_t waited, int listener) const {
  const auto length = [&](const Run& run) { return run.end - std::max(run.start, waited); };
  Excuse excuse;
  int64_t most = 0;
  for (const Run& run : runs_) {
    if (run.end <= waited) break;
    if (run.cause == listener || run.cause == unknown_rank) continue;
    excuse.waited += length(run);
    int64_t of_cause = 0;
    for (const Run& other : runs_)
      if (other.cause == run.cause && other.end > waited) of_cause += length(other);
    if (of_cause > most) most = of_cause, excuse.cause = run.cause;
  }
  return excuse;
}

}  // namespace plumb::audit
