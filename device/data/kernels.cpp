#include "device/data/kernels.hpp"

#include "device/data/half.hpp"
#include "device/data/kernel_loops.hpp"

namespace plumb {
namespace {

using Kernel = Reduction::Kernel;
using loops::elementwise;

template <size_t size>
Kernel choosing_kernel(Operator op) {
  if (op == Operator::replace) return loops::take_right<size>;
  return op == Operator::no_op ? loops::take_left<size> : nullptr;
}

// Only the order depends on the sign, so all else is shared through `Bits`.
template <class T, class Bits = T>
Kernel number_kernel(Operator op, InstructionSet set) {
  switch (op) {
    case Operator::max: return elementwise<Operator::max, T>(set);
    case Operator::min: return elementwise<Operator::min, T>(set);
    case Operator::sum: return elementwise<Operator::sum, Bits>(set);
    case Operator::product: return elementwise<Operator::product, Bits>(set);
    default: return choosing_kernel<sizeof(T)>(op);
  }
}

template <class T, class Bits = T>
Kernel integer_kernel(Operator op, InstructionSet set) {
  switch (op) {
    case Operator::logical_and: return elementwise<Operator::logical_and, Bits>(set);
    case Operator::logical_or: return elementwise<Operator::logical_or, Bits>(set);
    case Operator::logical_xor: return elementwise<Operator::logical_xor, Bits>(set);
    case Operator::bitwise_and: return elementwise<Operator::bitwise_and, Bits>(set);
    case Operator::bitwise_or: return elementwise<Operator::bitwise_or, Bits>(set);
    case Operator::bitwise_xor: return elementwise<Operator::bitwise_xor, Bits>(set);
    default: return number_kernel<T, Bits>(op, set);
  }
}

template <class T, class Native = void>
Kernel complex_kernel(Operator op, InstructionSet set) {
  if (op == Operator::sum) return elementwise<Operator::sum, T, 2>(set);
  if (op == Operator::product) return loops::complex_product<T, Native>;
  return choosing_kernel<2 * sizeof(T)>(op);
}

template <class Value, class Location = int32_t>
Kernel pair_kernel(Operator op) {
  if (op == Operator::max_location) return loops::locate<Operator::max_location, Value, Location>;
  if (op == Operator::min_location) return loops::locate<Operator::min_location, Value, Location>;
  return choosing_kernel<sizeof(Value) + sizeof(Location)>(op);
}

Kernel kernel_for(Operator op, Element element, InstructionSet set) {
  switch (element) {
    case Element::int8: return integer_kernel<int8_t, uint8_t>(op, set);
    case Element::uint8: return integer_kernel<uint8_t>(op, set);
    case Element::int16: return integer_kernel<int16_t, uint16_t>(op, set);
    case Element::uint16: return integer_kernel<uint16_t>(op, set);
    case Element::int32: return integer_kernel<int32_t, uint32_t>(op, set);
    case Element::uint32: return integer_kernel<uint32_t>(op, set);
    case Element::int64: return integer_kernel<int64_t, uint64_t>(op, set);
    case Element::uint64: return integer_kernel<uint64_t>(op, set);
    case Element::int128: return integer_kernel<__int128_t, __uint128_t>(op, set);
    case Element::float16: return number_kernel<Half>(op, set);
    case Element::float32: return number_kernel<float>(op, set);
    case Element::float64: return number_kernel<double>(op, set);
    case Element::long_double: return number_kernel<long double>(op, set);
    case Element::float128: return number_kernel<Float128>(op, set);
    case Element::complex_float16: return complex_kernel<Half>(op, set);
    case Element::complex_float32: return complex_kernel<float, __complex__ float>(op, set);
    case Element::complex_float64: return complex_kernel<double, __complex__ double>(op, set);
    case Element::complex_long_double:
      return complex_kernel<long double, __complex__ long double>(op, set);
    case Element::complex_float128: return complex_kernel<Float128>(op, set);
    case Element::int16_int32: return pair_kernel<int16_t>(op);
    case Element::int32_int32: return pair_kernel<int32_t>(op);
    case Element::int64_int32: return pair_kernel<int64_t>(op);
    case Element::float32_int32: return pair_kernel<float>(op);
    case Element::float64_int32: return pair_kernel<double>(op);
    case Element::long_double_int32: return pair_kernel<long double>(op);
    case Element::float32_float32: return pair_kernel<float, float>(op);
    case Element::float64_float64: return pair_kernel<double, double>(op);
  }
  return nullptr;
}

}  // namespace

InstructionSet best_instruction_set() {
#if defined(__x86_64__)
  // A static initialiser may get here before the compiler's own has run.
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    return InstructionSet::avx512;
  if (__builtin_cpu_supports("avx2")) return InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

std::optional<Reduction> builtin_reduction(Operator op, Element element, InstructionSet set) {
  const Kernel kernel = kernel_for(op, element, set);
  if (!kernel) return std::nullopt;
  return Reduction{.kernel = kernel,
                   .element_bytes = size_of(element),
                   .op = op,
                   .commutative = op != Operator::replace && op != Operator::no_op};
}

}  // namespace plumb
