#pragma once

#include <atomic>
#include <string_view>

#include "device/data/kernels.hpp"

namespace plumb::api {

struct Combination {
  Operator op;
  std::string_view name;
};
// In the order of v1::Combine.
inline constexpr Combination combinations[] = {{Operator::sum, "sum"},
                                               {Operator::product, "product"},
                                               {Operator::min, "minimum"},
                                               {Operator::max, "maximum"},
                                               {Operator::logical_and, "logical_and"},
                                               {Operator::logical_or, "logical_or"},
                                               {Operator::logical_xor, "logical_xor"},
                                               {Operator::bitwise_and, "bitwise_and"},
                                               {Operator::bitwise_or, "bitwise_or"},
                                               {Operator::bitwise_xor, "bitwise_xor"},
                                               {Operator::min_location, "minimum_location"},
                                               {Operator::max_location, "maximum_location"}};

// To look one up takes longer than a small reduction does.
inline std::atomic<Reduction::Kernel> known_kernels[std::size(combinations)][element_kinds];

// Null until `kernel_for` has found it.
inline Reduction::Kernel known_kernel(size_t combination, size_t element) {
  return known_kernels[combination][element].load(std::memory_order_relaxed);
}

// Null if it has no meaning.
inline Reduction::Kernel kernel_for(size_t combination, size_t element) {
  if (const Reduction::Kernel kernel = known_kernel(combination, element)) return kernel;
  const auto found = builtin_reduction(combinations[combination].op, static_cast<Element>(element));
  if (!found) return nullptr;
  known_kernels[combination][element].store(found->kernel, std::memory_order_relaxed);
  return found->kernel;
}

}  // namespace plumb::api
