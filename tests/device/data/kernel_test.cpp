#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "device/data/half.hpp"
#include "device/data/kernels.hpp"

namespace plumb {
namespace {

using Bytes = std::vector<std::byte>;

// Applies the kernel of every instruction set that this processor has, at lengths around each
// vector width, to misaligned operands, with the result in each of its three allowed places.
void expect_kernel(Operator op, Element element, const Bytes& left, const Bytes& right,
                   const Bytes& expected) {
  const size_t each = size_of(element);
  for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) {
    const Reduction reduction = builtin_reduction(op, element, InstructionSet(set)).value();
    ASSERT_EQ(reduction.element_bytes, each);
    for (const size_t count : {0, 1, 3, 8, 17, 63, 64, 131}) {
      for (int place = 0; place < 3; ++place) {
        Bytes arrays[] = {left, right, Bytes(left.size())};
        for (Bytes& array : arrays) array.insert(array.begin(), std::byte{});
        Bytes wanted = arrays[place];
        std::memcpy(&wanted[1], expected.data(), count * each);
        reduction(&arrays[0][1], &arrays[1][1], &arrays[place][1], count);
        ASSERT_TRUE(std::memcmp(arrays[place].data(), wanted.data(), wanted.size()) == 0)
            << "op " << int(op) << ", element " << int(element) << ", set " << set << ", count "
            << count << ", place " << place;
      }
    }
  }
}

constexpr size_t sample_count = 132;

template <class T>
void append(Bytes& bytes, T value) {
  bytes.resize(bytes.size() + sizeof value);
  const bool is_x87 = std::is_same_v<T, long double> && __LDBL_MANT_DIG__ == 64;
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, is_x87 ? 10 : sizeof value);
}

template <class T>
T scalar_result(Operator op, T left, T right) {
  T result{};
  if (op == Operator::max) return left > right ? left : right;
  if (op == Operator::min) return left < right ? left : right;
  if (op == Operator::replace) return right;
  if (op == Operator::no_op) return left;
  if constexpr (T(0.5F) == 0) {
    if (op == Operator::sum) __builtin_add_overflow(left, right, &result);
    if (op == Operator::product) __builtin_mul_overflow(left, right, &result);
    if (op == Operator::logical_and) result = left && right;
    if (op == Operator::logical_or) result = left || right;
    if (op == Operator::logical_xor) result = !left != !right;
    if (op == Operator::bitwise_and) result = left & right;
    if (op == Operator::bitwise_or) result = left | right;
    if (op == Operator::bitwise_xor) result = left ^ right;
    return result;
  }
  return op == Operator::sum ? left + right : left * right;
}

template <class T>
void expect_numbers(Element element) {
  std::mt19937_64 random(1);
  const auto pick = [&] {
    const auto bits = static_cast<int64_t>(random());
    return bits % 4 == 0 ? T(0) : static_cast<T>(static_cast<T>(bits) / (T(0.5F) == 0 ? 1 : 3));
  };
  for (int index = 0; index <= static_cast<int>(Operator::user); ++index) {
    const auto op = static_cast<Operator>(index);
    const bool defined = op <= (T(0.5F) == 0 ? Operator::bitwise_xor : Operator::product) ||
                         op == Operator::replace || op == Operator::no_op;
    ASSERT_EQ(builtin_reduction(op, element).has_value(), defined);
    if (!defined) continue;
    Bytes left, right, expected;
    for (size_t sample = 0; sample < sample_count; ++sample) {
      const T a = pick(), b = pick();
      append(left, a);
      append(right, b);
      append(expected, scalar_result(op, a, b));
    }
    expect_kernel(op, element, left, right, expected);
  }
}

TEST(Kernels, IntegersMatchScalarCodeAndWrap) {
  expect_numbers<int8_t>(Element::int8);
  expect_numbers<uint8_t>(Element::uint8);
  expect_numbers<int16_t>(Element::int16);
  expect_numbers<uint16_t>(Element::uint16);
  expect_numbers<int32_t>(Element::int32);
  expect_numbers<uint32_t>(Element::uint32);
  expect_numbers<int64_t>(Element::int64);
  expect_numbers<uint64_t>(Element::uint64);
  expect_numbers<__int128_t>(Element::int128);
}

TEST(Kernels, FloatingPointMatchesScalarCodeBitForBit) {
  expect_numbers<float>(Element::float32);
  expect_numbers<double>(Element::float64);
  expect_numbers<long double>(Element::long_double);
  expect_numbers<Float128>(Element::float128);
}

// On small whole numbers, for which every format is exact.
template <class T>
void expect_complex(Element element) {
  std::mt19937 random(2);
  const auto pick = [&] { return static_cast<float>(random() % 10) * 2 - 9; };
  Bytes left, right, sums, products;
  const auto put = [](Bytes& bytes, float real, float imaginary) {
    append(bytes, T(real));
    append(bytes, T(imaginary));
  };
  for (size_t sample = 0; sample < sample_count; ++sample) {
    const float a = pick(), b = pick(), c = pick(), d = pick();
    put(left, a, b);
    put(right, c, d);
    put(sums, a + c, b + d);
    put(products, a * c - b * d, a * d + b * c);
  }
  expect_kernel(Operator::sum, element, left, right, sums);
  expect_kernel(Operator::product, element, left, right, products);
  EXPECT_FALSE(builtin_reduction(Operator::max, element));
}

TEST(Kernels, ComplexNumbersAddAndMultiply) {
  expect_complex<Half>(Element::complex_float16);
  expect_complex<float>(Element::complex_float32);
  expect_complex<double>(Element::complex_float64);
  expect_complex<long double>(Element::complex_long_double);
  expect_complex<Float128>(Element::complex_float128);
}

template <class Value, class Location = int32_t>
void expect_pairs(Element element) {
  std::mt19937 random(3);
  const auto pick = [&] { return static_cast<int>(random() % 4) - 2; };
  Bytes left, right, least, greatest;
  const auto put = [](Bytes& bytes, int value, int location) {
    append(bytes, static_cast<Value>(value));
    append(bytes, static_cast<Location>(location));
  };
  for (size_t sample = 0; sample < sample_count; ++sample) {
    const int u = pick(), i = pick(), v = pick(), j = pick();
    put(left, u, i);
    put(right, v, j);
    put(least, std::min(u, v), u == v ? std::min(i, j) : u < v ? i : j);
    put(greatest, std::max(u, v), u == v ? std::min(i, j) : u > v ? i : j);
  }
  expect_kernel(Operator::min_location, element, left, right, least);
  expect_kernel(Operator::max_location, element, left, right, greatest);
  EXPECT_FALSE(builtin_reduction(Operator::sum, element));
}

TEST(Kernels, OfEqualValuesTheLowerLocationWins) {
  expect_pairs<int16_t>(Element::int16_int32);
  expect_pairs<int32_t>(Element::int32_int32);
  expect_pairs<int64_t>(Element::int64_int32);
  expect_pairs<float>(Element::float32_int32);
  expect_pairs<double>(Element::float64_int32);
  expect_pairs<long double>(Element::long_double_int32);
  expect_pairs<float, float>(Element::float32_float32);
  expect_pairs<double, double>(Element::float64_float64);
}

TEST(Half, EveryValueConvertsExactlyAndMidpointsRoundToEven) {
  const auto value_of = [](int bits) {
    return bits < 0x400 ? std::ldexp(static_cast<float>(bits), -24)
                        : std::ldexp(static_cast<float>(0x400 + bits % 0x400), bits / 0x400 - 25);
  };
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const float value = value_of(bits);
    ASSERT_EQ(static_cast<float>(std::bit_cast<Half>(static_cast<uint16_t>(bits))), value);
    ASSERT_EQ(std::bit_cast<uint16_t>(Half(-value)), bits | 0x8000);
    ASSERT_EQ(std::bit_cast<uint16_t>(Half((value + value_of(bits + 1)) / 2)), bits + bits % 2);
  }
  EXPECT_TRUE(std::isinf(static_cast<float>(Half(1e9F))));
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(NAN))));
}

}  // namespace
}  // namespace plumb
