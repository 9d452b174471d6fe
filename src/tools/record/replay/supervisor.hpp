#pragma once

#include <functional>

#include "src/tools/record/replay/cases.hpp"

namespace plumb::record {

// Returns whether to go on.
using FailureHandler = std::function<bool(const Case& failed, std::string_view cause)>;

// Runs the cases in worker processes, and a new worker after each failure. Returns how many forced
// an algorithm that the job did not allow, and so were not run.
size_t run_cases(const Collection& collection, const std::vector<Case>& cases, const Limits& limits,
                 const FailureHandler& on_failure);

}  // namespace plumb::record
