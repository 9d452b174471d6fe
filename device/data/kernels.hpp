#pragma once

#include <optional>

#include "device/data/element.hpp"
#include "device/data/reduction.hpp"

namespace plumb {

// Each includes those before it.
enum class InstructionSet : uint8_t { baseline, avx2, avx512 };

InstructionSet best_instruction_set();

// Empty where the operator has no meaning for the element. Results are those of scalar C on every
// instruction set: integers wrap, logical operators give 0 or 1, and of equal values the lower
// location wins. `replace` yields the right operand, and `no_op` the left.
std::optional<Reduction> builtin_reduction(Operator op, Element element,
                                           InstructionSet set = best_instruction_set());

}  // namespace plumb
