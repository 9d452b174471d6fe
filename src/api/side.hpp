#pragma once

#include "device/core/error.hpp"
#include "device/data/buffer.hpp"
#include "plumb/data.hpp"

namespace plumb::api {

// It is whole, its size cannot overflow, and it needs no further check.
inline bool is_plain(const v1::Operand& operand) {
  return !operand.selection && operand.capacity <= INT32_MAX &&
         (operand.address || operand.capacity == 0);
}

// Of one that is whole.
inline Buffer buffer_of(const v1::Operand& operand) {
  return {operand.address, operand.capacity * operand.element_bytes};
}

// The elements that an Operand selects, checked, in the device's terms.
class Side {
 public:
  Side() = default;
  // `role` is for error messages, such as "the input".
  Side(const v1::Operand& operand, const char* role)
      : element_bytes(operand.element_bytes), element(operand.element) {
    if (is_plain(operand))
      buffer = buffer_of(operand);
    else
      lay_out(operand, role);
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
  [[gnu::noinline]] void lay_out(const v1::Operand& operand, const char* role);
};

// Throws unless the block lies within so many elements.
void check_block(const v1::Block& block, size_t capacity, size_t index, const char* role);

}  // namespace plumb::api
