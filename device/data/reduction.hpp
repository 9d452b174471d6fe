#pragma once

#include <cstddef>
#include <cstdint>

namespace plumb {

enum class Operator : uint8_t {
  max,
  min,
  sum,
  product,
  logical_and,
  bitwise_and,
  logical_or,
  bitwise_or,
  logical_xor,
  bitwise_xor,
  max_location,
  min_location,
  replace,
  no_op,
  user,
};

// How to combine elements in their packed form. Algorithms reduce only packed, contiguous data:
// they never see a layout's gaps or bounds, and scratch memory is count times `element_bytes`.
struct Reduction {
  // out[i] = left[i] op right[i], where `left` comes from the lower ranks. `out` may be `left` or
  // `right`, and otherwise overlaps neither. No pointer need be aligned. A user's function may
  // drop the device's lock.
  using Kernel = void (*)(const void* left, const void* right, void* out, size_t count,
                          const void* state);

  Kernel kernel = nullptr;
  const void* state = nullptr;
  size_t element_bytes = 1;
  Operator op = Operator::user;
  bool commutative = true;

  // The result may depend on how the operands are bracketed.
  bool may_round() const {
    return op == Operator::sum || op == Operator::product || op == Operator::user;
  }
  void operator()(const void* left, const void* right, void* out, size_t count) const {
    kernel(left, right, out, count, state);
  }
};

}  // namespace plumb
