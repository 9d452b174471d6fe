#pragma once

#include "src/audit/report/findings.hpp"

namespace plumb::audit {

inline constexpr const char* symbols_module = "plumb_symbols.so";

using Group = std::pair<Subject, Tally>;

// Puts function, file and line in each frame whose module tells them. It loads libdw for the time
// of the call; without it, frames stay as they are.
void add_sources(const std::vector<Stack*>& stacks);
std::vector<Group> with_sources(const Findings& findings);

// Joins the groups whose stacks read alike, such as the copies of an unrolled loop. The largest
// come first.
std::vector<Group> for_reading(std::vector<Group> groups);

}  // namespace plumb::audit
