#pragma once

#include "src/tools/plumbrun/process.hpp"

// plumbrun's use of gdb and of `plumb status`.
namespace plumb::launch {

// An interactive gdb gets plumbrun's own terminal. Any other runs the rank, prints its stacks if a
// signal stops it, and exits as the rank would have. Throws CannotRun.
void put_under_gdb(ProcessPlan& plan, bool is_interactive);

// Where the ranks below this process are; empty if that cannot be told in good time.
std::string status_of_own_ranks();

}  // namespace plumb::launch
