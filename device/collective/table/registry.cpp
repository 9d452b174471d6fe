#include "device/collective/table/registry.hpp"

#include "device/core/error.hpp"

namespace plumb {

std::span<const Algorithm* const> registry() {
  static constexpr const Algorithm* all[] = {
#define PLUMB_ALGORITHM(name) &algorithms::name,
#include "device/collective/table/algorithms.inc"
#undef PLUMB_ALGORITHM
  };
  return all;
}

const Algorithm* find_algorithm(Collective collective, std::string_view name) {
  for (const Algorithm* algorithm : registry())
    if (algorithm->serves.has(collective) && algorithm->name == name) return algorithm;
  return nullptr;
}

Choice last_resort(Collective collective) {
  for (const Algorithm* algorithm : registry())
    if (algorithm->serves.has(collective) && algorithm->needs == 0 && algorithm->always_works())
      return {algorithm, algorithm->radix};
  fail(Fault::internal, "no algorithm always works for {}", name_of(collective));
}

}  // namespace plumb
