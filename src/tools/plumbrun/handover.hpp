#pragma once

#include "src/tools/plumbrun/options.hpp"

namespace plumb::launch {

// Replaces this process with Open MPI's mpirun, which starts the job on its hosts with Plumb's
// library path and settings.
[[noreturn]] void hand_over_to_mpirun(const Options& options, const Settings& settings);

}  // namespace plumb::launch
