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

// Null if it has no meaning. To look one up takes longer than a small reduction does.
inline Reduction::Kernel kernel_for(size_t combination, size_t element) {
  static std::atomic<Reduction::Kernel> known[std::size(combinations)][element_kinds];
  Reduction::Kernel kernel = known[combination][element].load(std::memory_order_relaxed);
  if (kernel) [[likely]]
    return kernel;
  if (const auto found =
          builtin_reduction(combinations[combination].op, static_cast<Element>(element)))
    known[combination][element].store(kernel = found->kernel, std::memory_order_relaxed);
  return kernel;
}

}  // namespace plumb::api
