#pragma once

#include "tests/device/node_cost/counted_job.hpp"

namespace plumb::test {

// One call, as each algorithm serves it.
struct CountedCall {
  struct Entry {
    Choice choice;
    CountedJob::Result result;
  };

  std::string describe() const;
  const Entry& cheapest() const;

  const Machine* machine;
  Collective collective;
  size_t bytes;
  // The first is what the built-in rules choose.
  std::vector<Entry> entries;
};

// Two small nodes and, in an optimised build, two full ones.
const std::vector<Machine>& machines();
// The nine collectives that have areas, at a range of sizes, on each machine. It is counted on
// first use, and printed then if PRINT_COUNTS is set.
const std::vector<CountedCall>& survey();

}  // namespace plumb::test
