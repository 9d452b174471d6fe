#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "device/platform/topology.hpp"

// Where a node's ranks run, worked out from what each finds of itself, and so the same under every
// launcher.
namespace plumb {

// The processors that one process may use. It is shared as bytes.
struct ProcessorShare {
  static ProcessorShare of_this_process();

  std::bitset<4096> allowed;
  CpuQuota quota;
  // The launcher knows of other processes that want the same processors.
  bool is_known_shared = false;
};

// What all the ranks of a node go by.
struct NodeFacts {
  // The ranks cannot each have a processor.
  bool shares_cores = false;
  // They are not all in one domain.
  bool has_domains = false;
  // See `kernel_copies_are_quick`.
  bool quick_kernel_copies = false;
};

bool cores_are_shared(std::span<const ProcessorShare> shares);
// For each, its Topology::domain_of. It loads no topology where all would get the same, or where
// there are too few ranks for it to matter.
std::vector<int> domains_of(std::span<const ProcessorShare> shares);

}  // namespace plumb
