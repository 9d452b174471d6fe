#pragma once

#include <string>
#include <vector>

// This folder counts what each collective algorithm does to the caches of a many-core node, in the
// simulator. docs/counted-costs.md has the method.
namespace plumb::test {

// A synthetic hwloc topology, with a rank on each core.
struct Machine {
  struct Core {
    int l3;
    int numa_node;
    int domain;
  };

  // `description` is in the syntax of HWLOC_SYNTHETIC.
  Machine(std::string name, const char* description, int ranks);
  // The same, with consecutive ranks in different domains.
  Machine dealt_round() const;
  int ranks() const { return static_cast<int>(cores.size()); }

  std::string name;
  // By rank.
  std::vector<Core> cores;
  int l3s;
  int numa_nodes;
  int domains;
};

}  // namespace plumb::test
