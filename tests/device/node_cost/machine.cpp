#include "tests/device/node_cost/machine.hpp"

#include <cstdlib>
#include <set>

#include "device/platform/topology.hpp"

namespace plumb::test {

Machine::Machine(std::string name, const char* description, int ranks) : name(std::move(name)) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  const Topology topology;
  unsetenv("HWLOC_SYNTHETIC");
  // Topology::places would leave out the processors that this process does not really have.
  for (int core = 0; core < ranks; ++core)
    cores.push_back({topology.enclosing(HardwareLevel::l3_cache, {core}).value(),
                     topology.enclosing(HardwareLevel::numa_node, {core}).value(),
                     topology.domain_of({core})});
  const auto distinct = [&](int Core::*field) {
    std::set<int> values;
    for (const Core& core : cores) values.insert(core.*field);
    return static_cast<int>(values.size());
  };
  l3s = distinct(&Core::l3);
  numa_nodes = distinct(&Core::numa_node);
  domains = distinct(&Core::domain);
}

Machine Machine::dealt_round() const {
  Machine dealt = *this;
  dealt.name += ", dealt round";
  for (int rank = 0; rank < ranks(); ++rank)
    dealt.cores[rank] = cores[rank % domains * (ranks() / domains) + rank / domains];
  return dealt;
}

}  // namespace plumb::test
