#pragma once

#include "device/data/pattern.hpp"

namespace plumb {

struct PatternShape {
  // An upper bound: runs of different subtrees may touch.
  size_t runs = 0;
  // Each byte lies after the one before it, so a byte can be found from its address by bisection.
  bool is_ascending = true;
};

// Takes constant time.
PatternShape shape_of(const Pattern& pattern);

}  // namespace plumb
