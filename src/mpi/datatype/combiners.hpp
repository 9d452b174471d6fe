#pragma once

#include "src/mpi/datatype/datatype.hpp"

namespace plumb::mpi {

// The map that a constructor makes, given one for each of `contents.types`. They are a parameter
// because a file's data representation has sizes of its own. Throws plumb::Error on overflow.
TypeMap combine(const Contents& contents, std::span<const TypeMap> maps);

}  // namespace plumb::mpi
