// Views of the caller's memory, and how its elements are combined.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

#include "plumb/error.hpp"

#pragma GCC visibility push(default)
namespace plumb::v1 {

// What a built-in reduction can combine. The pairs are a value and its location, with no padding.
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
  // Any other type. It can be moved, and combined by a function of the caller's; bytes also by the
  // bitwise Combines.
  opaque = 255,
};
// 1 for `opaque`.
size_t size_of(Element element);

// For Combine::minimum_location and maximum_location.
template <class T>
struct [[gnu::packed]] Located {
  T value;
  int32_t location;
};

template <class T>
constexpr Element element_of() {
  using enum Element;
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr Element is_signed[] = {int8, int16, int32, int32, int64};
    constexpr Element is_unsigned[] = {uint8, uint16, uint32, uint32, uint64};
    return (std::is_signed_v<T> ? is_signed : is_unsigned)[sizeof(T) / 2];
  }
  if (std::is_same_v<T, float>) return float32;
  if (std::is_same_v<T, double>) return float64;
  if (std::is_same_v<T, long double>) return long_double;
  if (std::is_same_v<T, std::complex<float>>) return complex_float32;
  if (std::is_same_v<T, std::complex<double>>) return complex_float64;
  if (std::is_same_v<T, std::complex<long double>>) return complex_long_double;
  if (std::is_same_v<T, Located<int16_t>>) return int16_int32;
  if (std::is_same_v<T, Located<int32_t>>) return int32_int32;
  if (std::is_same_v<T, Located<int64_t>>) return int64_int32;
  if (std::is_same_v<T, Located<float>>) return float32_int32;
  if (std::is_same_v<T, Located<double>>) return float64_int32;
  if (std::is_same_v<T, Located<long double>>) return long_double_int32;
  return opaque;
}

// `count` elements, from element `offset` on.
struct Block {
  size_t offset = 0;
  size_t count = 0;
};

// What Input and Output hold.
struct Region {
  // Either a list of blocks, or equal ones a stride apart.
  struct Selection {
    size_t blocks = 0;
    const Block* list = nullptr;
    size_t block_length = 0;
    size_t stride = 0;
  };

  const void* address = nullptr;
  // Elements that the memory has room for.
  size_t capacity = 0;
  uint32_t element_bytes = 1;
  Element element = Element::opaque;
  bool is_selection = false;
  Selection selection = {};
};

// A Region as an operation keeps it. A small operation would spend much of its time in storing the
// parts that it does not use, so here and in operations.hpp those are optional.
struct Operand {
  Operand(const Region& region)
      : address(region.address),
        capacity(region.capacity),
        element_bytes(region.element_bytes),
        element(region.element) {
    if (region.is_selection) selection = region.selection;
  }

  const void* address;
  size_t capacity;
  uint32_t element_bytes;
  Element element;
  std::optional<Region::Selection> selection;
};

// Elements in the caller's memory, which must stay until the operation on them has ended. Use the
// names Input and Output.
template <bool is_written>
class Data {
  template <class T>
  static constexpr bool fits =
      std::is_trivially_copyable_v<T> && !(is_written && std::is_const_v<T>);

 public:
  Data() : Data(static_cast<std::byte*>(nullptr), 0) {}
  // An array, a vector, a span or the like.
  template <std::ranges::contiguous_range Range,
            class T = std::remove_reference_t<std::ranges::range_reference_t<Range>>>
  requires(fits<T>&& std::ranges::borrowed_range<Range>) Data(Range&& range)  // NOLINT(*-overload)
      : Data(std::ranges::data(range), std::ranges::size(range)) {}
  template <class T>
  requires fits<T> Data(T* first, size_t count)
      : region_{first, count, sizeof(T), element_of<std::remove_cv_t<T>>()} {}
  // For elements that C++ has no type for.
  Data(std::conditional_t<is_written, void, const void>* first, size_t count, Element element)
      : region_{first, count, static_cast<uint32_t>(size_of(element)), element} {}
  // A single element.
  template <class T>
  static Data of(T& value) {
    return {&value, 1};
  }
  operator Data<false>() const requires is_written { return Data<false>(region_); }

  // Some of these elements: `blocks` of `length` each, which start `stride` apart.
  Data strided(size_t blocks, size_t length, size_t stride) const {
    return selecting({blocks, nullptr, length, stride});
  }
  // The same for a list, in its order. It need last only until the operation has been started or
  // prepared.
  Data indexed(std::span<const Block> blocks) const {
    return selecting({blocks.size(), blocks.data()});
  }

  const Region& region() const { return region_; }

 private:
  friend class Data<true>;
  explicit Data(const Region& region) : region_(region) {}
  Data selecting(const Region::Selection& selection) const {
    return Data({region_.address, region_.capacity, region_.element_bytes, region_.element, true,
                 selection});
  }

  Region region_;
};
using Input = Data<false>;
using Output = Data<true>;

enum class Combine {
  sum,
  product,
  minimum,
  maximum,
  logical_and,
  logical_or,
  logical_xor,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  // Of equal values, the lower location wins.
  minimum_location,
  maximum_location,
};

// A Combine, or a function of the caller's.
class Reduction {
 public:
  enum Order { commutative, in_rank_order };

  Reduction(Combine how = Combine::sum) : how_(how) {}

  // `combine(left, right)` takes two T and returns one, and must be associative. It may not call
  // the library. If it throws, the collective still runs to its end on all ranks, and then fails on
  // this one.
  template <class T, class Function>
  static Reduction of(Function combine, Order order = commutative) {
    Reduction made;
    made.own_ = std::make_shared<const Own>(
        Own{order, sizeof(T),
            [combine](const std::byte* left, const std::byte* right, std::byte* out, size_t count) {
              for (size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
                const T result = combine(load<T>(left + at), load<T>(right + at));
                std::memcpy(out + at, &result, sizeof(T));
              }
            }});
    return made;
  }

 private:
  friend struct Internals;
  struct Own {
    Order order;
    size_t element_bytes;
    std::function<void(const std::byte*, const std::byte*, std::byte*, size_t)> kernel;
  };

  // Elements that arrive need not be aligned.
  template <class T>
  static T load(const std::byte* from) {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), from, sizeof(T));
    return std::bit_cast<T>(bytes);
  }

  Combine how_;
  std::shared_ptr<const Own> own_;
};

}  // namespace plumb::v1
#pragma GCC visibility pop
