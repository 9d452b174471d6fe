#pragma once

#include "src/mpi/op/op.hpp"

namespace plumb::mpi {

// Reduction::Kernel's contract, met by an application's function. That expects aligned elements in
// their datatype's layout, and a result that overwrites its right operand.
void reduce_by_user_function(const Op& op, Datatype& type, const void* left, const void* right,
                             void* out, size_t count);

}  // namespace plumb::mpi
