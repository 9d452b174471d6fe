#pragma once

#include <functional>
#include <string_view>

#include "device/simulation/simulation.hpp"

namespace plumb {

// What one phase cost the whole simulated job.
struct PhaseCost {
  std::string_view name;
  uint64_t messages = 0;
  // The longest chain of messages that depend on each other.
  uint32_t rounds = 0;
  double modelled_nanoseconds = 0;
  uint64_t bytes_sent = 0;
  // The heap that all ranks hold when the phase has ended. 0 under a memory checker.
  int64_t bytes_held = 0;
};

class LifeCycleObserver {
 public:
  // Called now and then, with the phase's messages so far.
  virtual void running(std::string_view phase, uint64_t messages) = 0;
  virtual void ended(const PhaseCost& cost) = 0;

 protected:
  ~LifeCycleObserver() = default;
};

// The width of the squarest grid that holds `ranks`.
int grid_columns(int ranks);

// Takes a job through init, dup, a split into the rows and columns of a grid, barrier, allreduce,
// free and finalize. Throws Fault::internal for a wrong result, or a ledger that is not zero.
void simulate_life_cycle(Ref<const Job> job, const NetworkModel& model, const Settings& settings,
                         LifeCycleObserver& observer);

}  // namespace plumb
