#include "src/mpi/window/access.hpp"

#include <algorithm>
#include <array>

#include "device/data/kernels.hpp"
#include "src/mpi/base/error.hpp"

namespace plumb::mpi {
namespace {

constexpr bool every_element_fits() {
  for (size_t kind = 0; kind < element_kinds; ++kind) {
    const size_t bytes = size_of(static_cast<Element>(kind));
    if (whole_elements % bytes != 0 || bytes > largest_element) return false;
  }
  return true;
}
static_assert(every_element_fits());

// Choosing a kernel, and even a division, costs more than one element's sum.
void combine(Action action, const void* left, const void* right, void* out, size_t bytes) {
  static std::array<std::array<Reduction, element_kinds>, static_cast<size_t>(Operator::user)> kept;
  Reduction& reduction =
      kept.at(static_cast<size_t>(action.op)).at(static_cast<size_t>(action.element));
  if (!reduction.kernel) reduction = builtin_reduction(action.op, action.element).value();
  const size_t each = reduction.element_bytes;
  reduction(left, right, out, bytes == each ? 1 : bytes / each);
}

void copy_between(const Buffer& from, const Buffer& to) {
  if (from.is_contiguous()) return to.unpack(0, {from.data(), from.bytes()});
  copy(from, to);
}

// The operand is read before the result is written, since programs pass one variable for both.
void combine_in_stages(Action action, const Buffer& target, const Buffer& operand,
                       const Buffer& result) {
  constexpr size_t stage = 8 * whole_elements;
  alignas(64) std::byte before[stage];
  alignas(64) std::byte after[stage];
  for (size_t offset = 0; offset < target.bytes(); offset += stage) {
    const size_t bytes = std::min(stage, target.bytes() - offset);
    target.pack(offset, {before, bytes});
    operand.pack(offset, {after, bytes});
    if (action.op != Operator::replace) combine(action, before, after, after, bytes);
    target.unpack(offset, {after, bytes});
    if (action.fetches()) result.unpack(offset, {before, bytes});
  }
}

bool swap_if_equal(const Buffer& target, const Buffer& operand, const Buffer& result) {
  const size_t bytes = target.bytes();
  std::byte before[largest_element];
  target.pack(0, {before, bytes});
  const bool equal = std::memcmp(before, operand.data() + bytes, bytes) == 0;
  if (equal) target.unpack(0, {operand.data(), bytes});
  result.unpack(0, {before, bytes});
  return equal;
}

}  // namespace

Place::Span Place::scattered_span() const {
  const __int128_t first = __int128_t{offset} + layout->true_lower_bound();
  const __int128_t last = first + __int128_t{layout->extent()} * (elements() - 1);
  return {std::min(first, last), std::max(first, last) + layout->true_extent()};
}

bool perform(Action action, const Buffer& target, const Buffer& operand, const Buffer& result) {
  if (action.verb == Action::compare_and_swap) return swap_if_equal(target, operand, result);
  if (operand.bytes() == 0) {
    copy_between(target, result);
    return false;
  }
  if (!action.fetches() && action.op == Operator::replace) {
    copy_between(operand, target);
  } else if (!action.fetches() && target.is_contiguous() && operand.is_contiguous()) {
    combine(action, target.data(), operand.data(), target.data(), target.bytes());
  } else {
    combine_in_stages(action, target, operand, result);
  }
  return true;
}

void reject_unattached(int target, int64_t address) {
  raise(MPI_ERR_RMA_RANGE,
        "an access at address {:#x} reaches memory that rank {} has not attached to the window",
        static_cast<uint64_t>(address), target);
}

}  // namespace plumb::mpi
