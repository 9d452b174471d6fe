#pragma once

#include "device/core/error.hpp"
#include "device/data/buffer.hpp"
#include "plumb/data.hpp"

namespace plumb::api {

// True, and sets `buffer`, if the region is whole and has nothing wrong with it.
[[gnu::always_inline]] inline bool is_plain(const v1::Region& region, Buffer& buffer) {
  size_t bytes = 0;
  if (region.form != v1::Region::Form::whole ||
      __builtin_mul_overflow(region.capacity, size_t{region.element_bytes}, &bytes) ||
      bytes > INT64_MAX || (!region.address && bytes != 0)) [[unlikely]]
    return false;
  buffer = {region.address, bytes};
  return true;
}

// For contiguous buffers.
inline bool overlap(const Buffer& one, const Buffer& other) {
  const auto start = reinterpret_cast<uintptr_t>(one.data());
  const auto other_start = reinterpret_cast<uintptr_t>(other.data());
  return start < other_start + other.bytes() && other_start < start + one.bytes() &&
         one.bytes() != 0 && other.bytes() != 0;
}

// The elements that a Region selects, checked, in the device's terms.
class Side {
 public:
  Side() = default;
  // `role` is for error messages, such as "the input".
  Side(const v1::Region& region, const char* role)
      : element_bytes(region.element_bytes), element(region.element) {
    if (!is_plain(region, buffer)) lay_out(region, role);
  }

  size_t bytes() const { return buffer.bytes(); }
  size_t count() const { return bytes() / element_bytes; }
  // The first so many bytes, which it must have.
  Buffer first(size_t needed, const char* role) const {
    if (bytes() < needed) [[unlikely]]
      fail(Fault::invalid_argument, "{} has {} bytes, but the call needs {}", role, bytes(),
           needed);
    return buffer.cut_to(needed);
  }

  Buffer buffer;
  // Null unless the elements have gaps.
  Ref<const Layout> layout;
  uint32_t element_bytes = 1;
  v1::Element element = v1::Element::opaque;

 private:
  [[gnu::noinline]] void lay_out(const v1::Region& region, const char* role);
};

// Throws unless the block lies within so many elements.
void check_block(const v1::Block& block, size_t capacity, size_t index, const char* role);

}  // namespace plumb::api
