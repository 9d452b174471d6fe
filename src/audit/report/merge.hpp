#pragma once

#include <functional>

#include "device/collective/team.hpp"

namespace plumb::audit {

// Collective. Up a binomial tree, a rank gives `add` what each of its at most log2(size) children
// has sent, and then sends its parent what `take` returns.
Task merge_bytes(Team team, std::function<std::string()> take,
                 std::function<void(std::string_view)> add);

// Leaves the sum of everyone's reports on the team's rank 0, and nothing on the others. No rank
// holds more than two at a time.
template <class Report>
Task merge_reports(Team team, Report& report) {
  return merge_bytes(
      team, [&report] { return std::exchange(report, Report()).encode(); },
      [&report](std::string_view bytes) { report.add_encoded(bytes); });
}

}  // namespace plumb::audit
