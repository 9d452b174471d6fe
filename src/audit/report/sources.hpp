#pragma once

#include "src/audit/report/findings.hpp"

namespace plumb::audit {

using Group = std::pair<Subject, Tally>;

// The groups, with function, file and line in each frame whose module tells them. It loads libdw
// for the time of the call; without it, frames stay as they are.
std::vector<Group> with_sources(const Findings& findings);

// Cuts each stack to the frames that a reader needs, and joins the groups that are then equal, such
// as the copies of an unrolled loop. The largest come first.
std::vector<Group> for_reading(std::vector<Group> groups);

}  // namespace plumb::audit
