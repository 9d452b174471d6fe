#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/op/op.hpp"

namespace plumb::mpi::api {

void Op_create(MPI_User_function* function, int commute, MPI_Op& op);
void Op_free(MPI_Op& op);
void Op_commutative(Op& op, int& commute);
void Reduce_local(const void* inbuf, void* inoutbuf, Count count, Datatype& datatype, Op& op);

}  // namespace plumb::mpi::api
