#pragma once

#include <cfloat>
#include <cstring>
#include <type_traits>

#include "device/data/kernels.hpp"

// The loops behind `builtin_reduction`, for kernels.cpp alone.
namespace plumb::loops {

template <class T>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  T value;
};

template <class T>
[[gnu::always_inline]] inline T load(const void* array, size_t index = 0) {
  return static_cast<const Unaligned<T>*>(array)[index].value;
}

template <class T>
[[gnu::always_inline]] inline void store(void* array, size_t index, T value) {
  auto* place = static_cast<Unaligned<T>*>(array) + index;
  place->value = value;
  // The x87 format leaves 6 bytes unused, and equal results must have equal bits.
  if constexpr (std::is_same_v<T, long double> && LDBL_MANT_DIG == 64)
    std::memset(reinterpret_cast<std::byte*>(place) + 10, 0, sizeof(T) - 10);
}

// Sums and products of integers are taken on unsigned types, which wrap.
template <Operator op, class T>
[[gnu::always_inline]] inline T apply(T left, T right) {
  if constexpr (op == Operator::max) return left > right ? left : right;
  if constexpr (op == Operator::min) return left < right ? left : right;
  if constexpr (op == Operator::sum) return left + right;
  if constexpr (op == Operator::product) {
    // Left to itself, uint16_t is promoted to int, whose overflow is undefined.
    using Promoted = std::conditional_t<std::is_same_v<T, uint16_t>, uint32_t, T>;
    return static_cast<Promoted>(left) * static_cast<Promoted>(right);
  }
  if constexpr (op == Operator::logical_and) return (left != 0) & (right != 0);
  if constexpr (op == Operator::logical_or) return (left | right) != 0;
  if constexpr (op == Operator::logical_xor) return (left != 0) ^ (right != 0);
  if constexpr (op == Operator::bitwise_and) return left & right;
  if constexpr (op == Operator::bitwise_or) return left | right;
  if constexpr (op == Operator::bitwise_xor) return left ^ right;
}

// The inner loop has a constant length and no dependence between rounds, so it is vectorised at -O2
// for the instruction set of the function that this is inlined into.
template <Operator op, class T, size_t vector_bytes>
[[gnu::always_inline]] inline void combine(const void* left, const void* right, void* out,
                                           size_t count) {
  constexpr size_t lanes = vector_bytes / sizeof(T);
  size_t done = 0;
  if constexpr (lanes > 1) {
    // A vector that straddles two cache lines costs two accesses. The operands of a long reduction
    // are mostly aligned like its result.
    const size_t head = (0 - reinterpret_cast<uintptr_t>(out)) % vector_bytes / sizeof(T);
    for (; count >= 32 * lanes && done < head; ++done)
      store(out, done, apply<op>(load<T>(left, done), load<T>(right, done)));
    for (; count - done >= lanes; done += lanes) {
#if defined(__clang__)
#pragma clang loop unroll(full)
#else
#pragma GCC ivdep
#endif
      for (size_t lane = 0; lane < lanes; ++lane)
        store(out, done + lane, apply<op>(load<T>(left, done + lane), load<T>(right, done + lane)));
    }
  }
  for (; done < count; ++done)
    store(out, done, apply<op>(load<T>(left, done), load<T>(right, done)));
}

// `parts` is 2 for a complex sum, which is the sum of its parts.
template <Operator op, class T, size_t parts>
void on_baseline(const void* left, const void* right, void* out, size_t count, const void*) {
  combine<op, T, std::is_arithmetic_v<T> ? 16 : 0>(left, right, out, count * parts);
}

#if defined(__x86_64__)
template <Operator op, class T, size_t parts>
[[gnu::target("avx2")]] void on_avx2(const void* left, const void* right, void* out, size_t count,
                                     const void*) {
  combine<op, T, 32>(left, right, out, count * parts);
}

template <Operator op, class T, size_t parts>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] void on_avx512(const void* left,
                                                                     const void* right, void* out,
                                                                     size_t count, const void*) {
  combine<op, T, 64>(left, right, out, count * parts);
}
#endif

template <Operator op, class T, size_t parts = 1>
Reduction::Kernel elementwise([[maybe_unused]] InstructionSet set) {
#if defined(__x86_64__)
  if constexpr (std::is_arithmetic_v<T> && sizeof(T) <= 8) {
    if (set == InstructionSet::avx512) return on_avx512<op, T, parts>;
    if (set == InstructionSet::avx2) return on_avx2<op, T, parts>;
  }
#endif
  return on_baseline<op, T, parts>;
}

// `Native` is C's own complex type, with its rules for infinities, or void where C has none.
template <class T, class Native>
void complex_product(const void* left, const void* right, void* out, size_t count, const void*) {
  for (size_t index = 0; index < 2 * count; index += 2) {
    const T a = load<T>(left, index), b = load<T>(left, index + 1);
    const T c = load<T>(right, index), d = load<T>(right, index + 1);
    if constexpr (std::is_void_v<Native>) {
      store<T>(out, index, a * c - b * d);
      store<T>(out, index + 1, a * d + b * c);
    } else {
      const Native product = Native{a, b} * Native{c, d};
      store<T>(out, index, __real__ product);
      store<T>(out, index + 1, __imag__ product);
    }
  }
}

template <Operator op, class Value, class Location>
void locate(const void* left, const void* right, void* out, size_t count, const void*) {
  constexpr size_t size = sizeof(Value) + sizeof(Location);
  for (size_t offset = 0; offset < count * size; offset += size) {
    const std::byte* first = static_cast<const std::byte*>(left) + offset;
    const std::byte* second = static_cast<const std::byte*>(right) + offset;
    const auto a = load<Value>(first), b = load<Value>(second);
    const auto a_at = load<Location>(first + sizeof a), b_at = load<Location>(second + sizeof b);
    const bool first_wins = a == b ? a_at < b_at : op == Operator::max_location ? a > b : a < b;
    std::byte* result = static_cast<std::byte*>(out) + offset;
    store(result, 0, first_wins ? a : b);
    store(result + sizeof a, 0, first_wins ? a_at : b_at);
  }
}

template <size_t size>
void take_right(const void*, const void* right, void* out, size_t count, const void*) {
  if (out != right && count != 0) std::memcpy(out, right, count * size);
}

template <size_t size>
void take_left(const void* left, const void*, void* out, size_t count, const void*) {
  if (out != left && count != 0) std::memcpy(out, left, count * size);
}

}  // namespace plumb::loops
