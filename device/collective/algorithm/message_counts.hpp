#pragma once

#include "device/collective/dispatch.hpp"
#include "device/collective/pattern/hypercube.hpp"

// Cost models that several algorithms share.
namespace plumb {

inline int64_t one_message_a_rank(const Problem& problem) { return problem.ranks - 1; }
inline int64_t two_messages_a_rank(const Problem& problem) { return 2 * (problem.ranks - 1); }
inline int64_t all_pairs(const Problem& problem) { return problem.ranks * (problem.ranks - 1); }
inline int64_t all_pairs_twice(const Problem& problem) { return 2 * all_pairs(problem); }
// In and out of the pairs, and once along every edge in both directions.
inline int64_t hypercube_messages(const Problem& problem) {
  const Hypercube cube(static_cast<int>(problem.ranks));
  return 2 * cube.pairs() + int64_t{cube.corners()} * cube.dimensions();
}

}  // namespace plumb
