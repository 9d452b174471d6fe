#pragma once

#include <memory>
#include <optional>
#include <vector>

struct hwloc_topology;

namespace plumb {

enum class HardwareLevel {
  hardware_thread,
  core,
  l1_cache,
  l2_cache,
  l3_cache,
  package,
  numa_node,
};

// The operating system's numbers for some processors, in ascending order.
using Processors = std::vector<int>;

// Those that the calling thread may run on.
Processors allowed_processors();
// False, with errno set, if the kernel refuses.
bool bind_to_processors(const Processors& processors);
// How many of the allowed processors the control group's CPU quota lets this process keep busy.
int usable_processor_count();

// This node's hardware. Loading it takes a millisecond or more, so keep it off start-up paths.
class Topology {
 public:
  Topology();

  // The node-wide index of the one object of `level` that holds all of `processors`, if any does.
  std::optional<int> enclosing(HardwareLevel level,
                               const Processors& processors = allowed_processors()) const;
  // The allowed processors of each object of `level` that has some, neighbours first.
  std::vector<Processors> places(HardwareLevel level) const;
  // Equal for processors that share a last-level cache and a NUMA node. 0 if they span several.
  int domain_of(const Processors& processors = allowed_processors()) const;

 private:
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
};

}  // namespace plumb
