#pragma once

#include "device/collective/table/metadata.hpp"
#include "device/simulation/simulation.hpp"
#include "tests/device/node_cost/counts.hpp"
#include "tests/device/node_cost/machine.hpp"

namespace plumb::test {

// A simulated job with a rank on each core of a machine, whose calls are counted. The root is rank
// 0, and `bytes` is as in Call.
class CountedJob {
 public:
  struct Result {
    Counts counts;
    // See Tally::cost.
    int64_t cost;
  };

  // A job that is not told its domains takes the machine for a single one.
  explicit CountedJob(const Machine& machine, bool knows_domains = true);
  ~CountedJob();

  // All that could serve the call, and what the built-in rules choose for it.
  std::vector<const Algorithm*> eligible(Collective collective, size_t bytes);
  Choice chosen(Collective collective, size_t bytes);
  // An algorithm that uses an area runs once beforehand, to earn it.
  Result count(Collective collective, size_t bytes, Choice choice);

 private:
  Call call_on(int rank, Collective collective, size_t bytes, const Reduction& reduction);

  const Machine& machine_;
  Simulation simulation_;
  // No count depends on the data, so all ranks use the same buffers.
  std::vector<std::byte> in_;
  std::vector<std::byte> out_;
};

}  // namespace plumb::test
