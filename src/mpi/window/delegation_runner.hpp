#pragma once

#include <map>

#include "src/mpi/window/control_channel.hpp"
#include "src/mpi/window/node_area.hpp"

namespace plumb::mpi {

// The target's side of delegations: see delegation_queue.hpp.
class DelegationRunner {
 public:
  DelegationRunner(ControlChannel channel, const NodeArea& area) : channel_(channel), area_(area) {}

  // Does what the origin still offers this rank in that range.
  void run(int origin, DelegationRange range);

 private:
  bool run(int origin, const Delegation& delegation);
  const Layout& layout_of(int origin, const std::byte* stored);

  ControlChannel channel_;
  const NodeArea& area_;
  // Some that were used lately, by origin and number.
  std::map<std::pair<int, uint64_t>, Ref<const Layout>> layouts_;
};

}  // namespace plumb::mpi
