#include "src/mpi/op/op.hpp"

#include <algorithm>

#include <bit>
#include "device/data/kernels.hpp"
#include "src/mpi/op/api.hpp"
#include "src/mpi/op/user_reduction.hpp"

namespace plumb::mpi {
namespace {

bool bind_ops() {
  const auto bind = [](Predefined<Kind::op> handle, Operator which, std::string_view name) {
    library().handles.bind(handle.slot(), make_ref<Op>(which, name));
  };
  bind(MPI_MAX, Operator::max, "MPI_MAX");
  bind(MPI_MIN, Operator::min, "MPI_MIN");
  bind(MPI_SUM, Operator::sum, "MPI_SUM");
  bind(MPI_PROD, Operator::product, "MPI_PROD");
  bind(MPI_LAND, Operator::logical_and, "MPI_LAND");
  bind(MPI_BAND, Operator::bitwise_and, "MPI_BAND");
  bind(MPI_LOR, Operator::logical_or, "MPI_LOR");
  bind(MPI_BOR, Operator::bitwise_or, "MPI_BOR");
  bind(MPI_LXOR, Operator::logical_xor, "MPI_LXOR");
  bind(MPI_BXOR, Operator::bitwise_xor, "MPI_BXOR");
  bind(MPI_MAXLOC, Operator::max_location, "MPI_MAXLOC");
  bind(MPI_MINLOC, Operator::min_location, "MPI_MINLOC");
  bind(MPI_REPLACE, Operator::replace, "MPI_REPLACE");
  bind(MPI_NO_OP, Operator::no_op, "MPI_NO_OP");
  return true;
}

[[maybe_unused]] const bool ops_are_bound = bind_ops();

void reduce_scattered(const Reduction& reduction, const Buffer& in, const Buffer& inout) {
  std::byte left[4096];
  std::byte right[sizeof left];
  const size_t batch = sizeof left - sizeof left % reduction.element_bytes;
  for (size_t offset = 0; offset < in.bytes(); offset += batch) {
    const size_t bytes = std::min(batch, in.bytes() - offset);
    in.pack(offset, {left, bytes});
    inout.pack(offset, {right, bytes});
    reduction(left, right, right, bytes / reduction.element_bytes);
    inout.unpack(offset, {right, bytes});
  }
}

}  // namespace

Op::Op(Operator which, std::string_view name)
    : Object(own_kind),
      which_(which),
      commutative_(which != Operator::replace && which != Operator::no_op),
      name_(name) {
  const InstructionSet set = best_instruction_set();
  for (size_t index = 0; index < element_kinds; ++index)
    if (const auto reduction = builtin_reduction(which, static_cast<Element>(index), set))
      kernels_[index] = reduction->kernel;
}

Op::Op(const Front& front, AnyFunction* function, bool commutative)
    : Object(own_kind),
      which_(Operator::user),
      commutative_(commutative),
      front_(&front),
      function_(function) {}

void Op::call(const void* in, void* inout, int64_t count, Datatype& type) const {
  const WholeLock whole(library().lock);
  const Borrowed borrowed(type);
  const Unlocked unlocked(library().lock);
  const int64_t most = convention_ == Convention::c_large ? INT64_MAX : INT32_MAX;
  for (int64_t done = 0; done < count; done += std::min(most, count - done)) {
    // The function finds an int, or a handle that is one, in the low bytes of these.
    static_assert(std::endian::native == std::endian::little);
    int64_t length = std::min(most, count - done);
    uintptr_t handle = convention_ == Convention::fortran ? front_->fortran_handle(borrowed.slot())
                                                          : front_->c_handle(borrowed.slot());
    void* left = displace(in, done * type.extent());
    void* right = displace(inout, done * type.extent());
    if (cxx_callback_)
      reinterpret_cast<void (*)(void*, void*, void*, void*, AnyFunction*)>(function_)(
          left, right, &length, &handle, cxx_callback_);
    else
      reinterpret_cast<void (*)(void*, void*, void*, void*)>(function_)(left, right, &length,
                                                                        &handle);
  }
}

void BoundOp::bind_unusual() {
  if (op_->which() == Operator::user) {
    reduction_.element_bytes = std::max<size_t>(type_->size(), 1);
    reduction_.kernel = [](const void* left, const void* right, void* out, size_t count,
                           const void* state) {
      const auto& bound = *static_cast<const BoundOp*>(state);
      reduce_by_user_function(*bound.op_, *bound.type_, left, right, out, count);
    };
  } else if (type_->size() == 0) {
    reduction_.kernel = [](const void*, const void*, void*, size_t, const void*) {};
  } else if (type_->basic()) {
    raise(MPI_ERR_OP, "op is {}, which is not defined for {}", op_->name(),
          describe(*type_->basic()));
  } else {
    raise(MPI_ERR_OP, "op is {}, which is not defined for a datatype that mixes basic types",
          op_->name());
  }
}

void api::Op_create(const Front& front, AnyFunction* function, int commute, OpHandle& op) {
  if (!function) raise(MPI_ERR_ARG, "function is a null pointer");
  op = publish(make_ref<Op>(front, function, commute != 0));
}

void api::Op_create_c(const Front& front, AnyFunction* function, int commute, OpHandle& op) {
  Op_create(front, function, commute, op);
  resolve<Op>(op, "op").set_convention(Op::Convention::c_large);
}

void api::Op_free(OpHandle& op) {
  const Op& freed = resolve<Op>(op, "op");
  if (freed.which() != Operator::user)
    raise(MPI_ERR_OP, "op is {}, which is predefined and cannot be freed", freed.name());
  retire<Op>(op, "op");
}

void api::Op_commutative(Op& op, int& commute) { commute = op.is_commutative() ? 1 : 0; }

void api::Reduce_local(const void* inbuf, void* inoutbuf, Count count, Datatype& datatype, Op& op) {
  if (op.which() == Operator::replace || op.which() == Operator::no_op)
    raise(MPI_ERR_OP, "op is {}, which is only for one-sided accumulation", op.name());
  const BoundOp bound(op, datatype);
  const Buffer in = datatype.buffer(inbuf, count, "inbuf");
  const Buffer inout = datatype.buffer(inoutbuf, count, "inoutbuf");
  if (in.bytes() == 0) return;
  const Reduction& reduction = bound.reduction();
  if (op.which() == Operator::user) return op.call(inbuf, inoutbuf, count, datatype);
  const Unlocked unlocked(library().lock);
  if (in.is_contiguous())
    reduction(in.data(), inout.data(), inout.data(), in.bytes() / reduction.element_bytes);
  else
    reduce_scattered(reduction, in, inout);
}

}  // namespace plumb::mpi
