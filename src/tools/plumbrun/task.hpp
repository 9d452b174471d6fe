#pragma once

#include "src/tools/plumbrun/options.hpp"

namespace plumb::launch {

// Another launcher starts `plumbrun --task-of LAUNCHER` in place of each rank, for what it cannot
// do itself: srun for the programs, their variables and their ends, and either for the flags on
// output. That plumbrun starts the rank's program, and ends as the program does.
int run_task(const Options& options);

}  // namespace plumb::launch
