#pragma once

#include "device/collective/table/metadata.hpp"

namespace plumb {

namespace algorithms {
#define PLUMB_ALGORITHM(name) extern const Algorithm name;
#include "device/collective/table/algorithms.inc"
#undef PLUMB_ALGORITHM
}  // namespace algorithms

std::span<const Algorithm* const> registry();
// Null if that collective has none of this name.
const Algorithm* find_algorithm(Collective collective, std::string_view name);
// It serves every call on every geometry.
Choice last_resort(Collective collective);

}  // namespace plumb
