#pragma once

#include "mpi/constants.hpp"

namespace plumb::mpi {

struct Status;

// The core's MPI_IN_PLACE. It and the null address are all that lie below a real one.
inline bool is_in_place(const void* address) { return reinterpret_cast<uintptr_t>(address) == 1; }

// One ABI, as the core sees it. Entry points convert single arguments themselves. This is for the
// rest: limits, constants in arrays and attributes, and what callbacks are given.
struct Front : Numbers {
  struct Value {
    int number = 0;
    bool is_accepted = false;
  };
  // Set in the core's flags for any bit that the ABI does not define.
  static constexpr int unknown_bit = 1 << 30;

  constexpr int to_core(ConstantSet set, int number) const {
    for (int place = set.first; place < set.first + set.count; ++place)
      if (values[place].is_accepted && values[place].number == number)
        return first_constant + place;
    return number;
  }
  static constexpr bool is_constant(int value) {
    return value >= first_constant && value < first_constant + constant_count;
  }
  constexpr int from_core(int value) const {
    return is_constant(value) ? values[value - first_constant].number : value;
  }
  // For an attribute, whose value is a pointer.
  int* address_of(int constant) const {
    return const_cast<int*>(&values[constant - first_constant].number);
  }

  constexpr int bits_to_core(ConstantSet set, int bits) const {
    int converted = 0;
    for (int place = 0; bits != 0 && place < set.count; ++place) {
      const int bit = values[set.first + place].number;
      if ((bits & bit) != 0) converted |= 1 << place;
      bits &= ~bit;
    }
    return bits == 0 ? converted : converted | unknown_bit;
  }
  constexpr int bits_from_core(ConstantSet set, int bits) const {
    int converted = 0;
    for (int place = 0; place < set.count; ++place)
      if ((bits & 1 << place) != 0) converted |= values[set.first + place].number;
    return converted;
  }

  // Whether a pointer is one of `Numbers`, such as `unweighted`.
  static bool is(const void* pointer, int64_t number) {
    return reinterpret_cast<intptr_t>(pointer) == number;
  }

  const Value* values;
  // Such as "Open MPI 4.1 and 5.0".
  const char* name;
  // A handle as C has it, in the low bytes if it is shorter. A callback takes either from there.
  uintptr_t (*c_handle)(const Slot& slot);
  int (*fortran_handle)(const Slot& slot);
  // Each leaves MPI_ERROR alone.
  void (*store_status)(const Status& status, void* into);
  Status (*load_status)(const void* from);
  // MPI_COMM_DUP_FN and its like, where they are a mark and not a function; else 0.
  int64_t duplicating_callback = 0;
};

}  // namespace plumb::mpi
