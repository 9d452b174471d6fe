#pragma once

#include "device/collective/team.hpp"
#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Collective. Leaves everyone's findings on the team's rank 0, and none on the others. It goes up
// a binomial tree, so a rank hears from at most log2(size) peers and holds two bounded reports.
Task merge_findings(Team team, Findings& findings);

}  // namespace plumb::audit
