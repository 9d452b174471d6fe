#pragma once

#include "device/data/element.hpp"
#include "device/data/reduction.hpp"

namespace plumb::mpi {

// A set of predefined ops, one bit for each Operator.
using OpSet = uint16_t;

template <class... Operators>
constexpr OpSet op_set(Operators... operators) {
  return ((1U << static_cast<unsigned>(operators)) | ...);
}

// The fixed facts of a predefined datatype that holds data.
struct Primitive {
  Element element = Element::uint8;
  OpSet ops = 0;
  // In external32; 0 for a pair.
  uint8_t external_bytes = 0;
};

}  // namespace plumb::mpi
