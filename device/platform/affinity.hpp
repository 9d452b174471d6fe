#pragma once

#include <climits>
#include <cstdint>
#include <vector>

// The processors that this process may use, by its affinity and its control groups.
namespace plumb {

// The operating system's numbers for some processors, in ascending order.
using Processors = std::vector<int>;

// Those that the calling thread may run on.
Processors allowed_processors();
// False, with errno set, if the kernel refuses.
bool bind_to_processors(const Processors& processors);

// The tightest CPU quota of this process's control groups.
struct CpuQuota {
  int processors = INT_MAX;
  // Equal for the processes that share it.
  uint64_t group = 0;
};
CpuQuota cpu_quota();
// How many of the allowed processors the control group's CPU quota lets this process keep busy.
int usable_processor_count();

}  // namespace plumb
