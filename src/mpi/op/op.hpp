#pragma once

#include <array>

#include "device/data/reduction.hpp"
#include "src/mpi/base/kept.hpp"
#include "src/mpi/datatype/datatype.hpp"

// This folder has reduction operations, the predefined ones and the application's.
namespace plumb::mpi {

class Op final : public Object {
 public:
  static constexpr Kind own_kind = Kind::op;

  // `name` is a literal.
  Op(Operator which, std::string_view name);
  Op(const Front& front, AnyFunction* function, bool commutative);

  Operator which() const { return which_; }
  bool is_commutative() const { return commutative_; }
  std::string_view name() const override { return name_; }
  // Of a predefined op; null where it has no meaning.
  Reduction::Kernel kernel(Element element) const { return kernels_[static_cast<size_t>(element)]; }

  // Of the application's function. Fortran's is given a Fortran datatype handle, and C's large form
  // an MPI_Count.
  enum class Convention : uint8_t { c, c_large, fortran };
  void set_convention(Convention convention) { convention_ = convention; }
  // The function is the C++ bindings' interceptor, and is given `callback` as a fifth argument.
  void set_cxx_callback(AnyFunction* callback) { cxx_callback_ = callback; }
  // Calls the application's function, without the lock, on elements laid out as `type` says.
  void call(const void* in, void* inout, int64_t count, Datatype& type) const;

 private:
  Operator which_;
  bool commutative_;
  Convention convention_ = Convention::c;
  const Front* front_ = nullptr;
  std::string_view name_;
  AnyFunction* function_ = nullptr;
  AnyFunction* cxx_callback_ = nullptr;
  std::array<Reduction::Kernel, element_kinds> kernels_{};
};

// An op applied to a datatype's packed stream. It keeps both alive, and must stay where it is while
// the reduction is in use. A predefined op's element is the basic type, even inside a derived type;
// a user op's is the whole datatype. So the count is packed bytes over `element_bytes`.
class BoundOp {
 public:
  // Raises MPI_ERR_OP if the op is not defined for the type. MPI_REPLACE, which yields the right
  // operand, and MPI_NO_OP, which yields the left, pass.
  BoundOp(Op& op, Datatype& type) : op_(op), type_(type) {
    const Element element = type.primitive().element;
    reduction_ = {op.kernel(element), this, size_of(element), op.which(), op.is_commutative()};
    if (!type.admits(op.which())) [[unlikely]]
      bind_unusual();
  }
  BoundOp(const BoundOp&) = delete;
  BoundOp& operator=(const BoundOp&) = delete;

  const Reduction& reduction() const { return reduction_; }

 private:
  void bind_unusual();

  Kept<Op> op_;
  Kept<Datatype> type_;
  Reduction reduction_;
};

}  // namespace plumb::mpi
