#pragma once

#include "src/tools/plumbrun/environment.hpp"
#include "src/tools/plumbrun/hosts.hpp"

namespace plumb::launch {

// The nodes that a batch system has given to the script or shell that runs plumbrun.
struct Allocation {
  enum System { slurm, pbs, lsf };
  System system = slurm;
  // One for each node. Those of Slurm have no names, since its launchers need none.
  Hosts hosts;
  bool is_just_this_host = false;
};

// Nothing outside a batch job, and inside a task that some launcher has already placed.
std::optional<Allocation> find_allocation(const Environment& environment);

// The count for each node, from Slurm's "4(x2),3". Empty if it is no such list.
std::vector<int> slurm_counts(std::string_view list);

}  // namespace plumb::launch
