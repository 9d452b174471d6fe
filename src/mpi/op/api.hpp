#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/op/op.hpp"

namespace plumb::mpi::api {

void Op_create(const Front& front, AnyFunction* function, int commute, OpHandle& op);
void Op_create_c(const Front& front, AnyFunction* function, int commute, OpHandle& op);
void Op_free(OpHandle& op);
void Op_commutative(Op& op, int& commute);
void Reduce_local(const void* inbuf, void* inoutbuf, Count count, Datatype& datatype, Op& op);

}  // namespace plumb::mpi::api
