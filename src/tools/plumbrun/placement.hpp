#pragma once

#include "src/tools/plumbrun/options.hpp"

namespace plumb::launch {

// The processors of each rank; empty when the ranks are not bound.
using Placement = std::vector<Processors>;

// The number of ranks for a program that was given no count.
int default_rank_count(const Options& options, int threads);
// `threads` is how many each rank means to run. Throws Fault::invalid_argument if the user has
// named cores that are not there.
Placement place_ranks(const Placing& placing, int ranks, int threads);

}  // namespace plumb::launch
