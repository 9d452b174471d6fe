#pragma once

#include <cstddef>
#include <cstdint>

namespace plumb {

// What a built-in reduction combines. A pair is a value and its location, packed with no padding.
enum class Element : uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  int128,
  float16,
  float32,
  float64,
  long_double,
  float128,
  complex_float16,
  complex_float32,
  complex_float64,
  complex_long_double,
  complex_float128,
  int16_int32,
  int32_int32,
  int64_int32,
  float32_int32,
  float64_int32,
  long_double_int32,
  float32_float32,
  float64_float64,
};
inline constexpr size_t element_kinds = static_cast<size_t>(Element::float64_float64) + 1;

// IEEE binary128, which is Fortran's REAL*16.
#if defined(__x86_64__)
using Float128 = __float128;
#else
using Float128 = long double;
#endif

constexpr size_t size_of(Element element) {
  switch (element) {
    case Element::int8:
    case Element::uint8: return 1;
    case Element::int16:
    case Element::uint16:
    case Element::float16: return 2;
    case Element::int32:
    case Element::uint32:
    case Element::float32:
    case Element::complex_float16: return 4;
    case Element::int16_int32: return 6;
    case Element::int64:
    case Element::uint64:
    case Element::float64:
    case Element::complex_float32:
    case Element::int32_int32:
    case Element::float32_int32:
    case Element::float32_float32: return 8;
    case Element::int64_int32:
    case Element::float64_int32: return 12;
    case Element::int128:
    case Element::long_double:
    case Element::float128:
    case Element::complex_float64:
    case Element::float64_float64: return 16;
    case Element::long_double_int32: return 20;
    case Element::complex_long_double:
    case Element::complex_float128: return 32;
  }
  return 0;
}

}  // namespace plumb
