#pragma once

#include "device/data/reduction.hpp"
#include "src/mpi/datatype/datatype.hpp"

namespace plumb::mpi {

class Op : public Object {
 public:
  static constexpr Kind own_kind = Kind::op;
  using Handle = MPI_Op;
  static Handle null_handle() { return MPI_OP_NULL; }

  Operator which() const { return which_; }

 protected:
  explicit Op(Operator which) : Object(own_kind), which_(which) {}

 private:
  Operator which_;
};

// An op applied to a datatype's packed stream. It keeps both alive, and must stay where it is while
// the reduction is in use. A predefined op's element is the basic type, even inside a derived type;
// a user op's is the whole datatype. So the count is packed bytes over `element_bytes`.
class BoundOp {
 public:
  // Raises MPI_ERR_OP if the op is not defined for the type. MPI_REPLACE and MPI_NO_OP pass.
  BoundOp(Op& op, Datatype& type);
  BoundOp(const BoundOp&) = delete;
  BoundOp& operator=(const BoundOp&) = delete;

  const Reduction& reduction() const { return reduction_; }

 private:
  Ref<Op> op_;
  Ref<Datatype> type_;
  Reduction reduction_;
};

}  // namespace plumb::mpi
