#pragma once

#include "src/tools/plumbrun/options.hpp"

namespace plumb::launch {

// Where a job's ranks run. Both lists are empty when the ranks are not bound.
struct Placement {
  std::vector<Processors> processors;
  // Numbered from 0 in the order that ranks first use them.
  std::vector<int> domains;
};

// The number of ranks for a program that was given no count.
int default_rank_count(const Placing& placing, int threads);
// `threads` is how many each rank means to run.
Placement place_ranks(const Placing& placing, int ranks, int threads);

}  // namespace plumb::launch
