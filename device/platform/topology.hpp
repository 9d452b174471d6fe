#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/platform/affinity.hpp"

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

// This node's hardware. Loading it takes a millisecond or more, so keep it off start-up paths.
class Topology {
 public:
  enum Contents { processors_alone, with_devices };
  explicit Topology(Contents contents = processors_alone);

  // The node-wide index of the one object of `level` that holds all of `processors`, if any does.
  std::optional<int> enclosing(HardwareLevel level,
                               const Processors& processors = allowed_processors()) const;
  // The allowed processors of each object of `level` that has some, neighbours first.
  std::vector<Processors> places(HardwareLevel level) const;
  // Equal for processors that share a last-level cache and a NUMA node. Where they span several
  // caches or several nodes, that counts as one more.
  int domain_of(const Processors& processors) const;
  // Equal for the domains of one NUMA node, which are adjacent in the order of their numbers.
  static int numa_node_of(int domain) { return domain >> 16; }
  // Greater the nearer a device is to the allowed processors; 0 for one that is not found. It is
  // looked for by its PCI address, and then by its name.
  int nearness_of(const std::string& pci, const std::string& name) const;

 private:
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
};

}  // namespace plumb
