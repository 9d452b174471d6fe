#pragma once

#include "device/core/error.hpp"
#include "device/data/buffer.hpp"
#include "plumb/data.hpp"

namespace plumb::api {

// The elements that a Region selects, checked, in the device's terms.
class Side {
 public:
  Side() = default;
  // `role` is for error messages, such as "the input".
  Side(const v1::Region& region, const char* role)
      : element_bytes(region.element_bytes), element(region.element) {
    size_t bytes = 0;
    if (region.form != v1::Region::Form::whole ||
        __builtin_mul_overflow(region.capacity, element_bytes, &bytes) ||
        (!region.address && bytes != 0)) [[unlikely]]
      lay_out(region, role);
    else
      buffer = {region.address, bytes};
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
