#pragma once

#include <bit>
#include <cstdint>

namespace plumb {

// IEEE binary16, which not every compiler has. A float holds over twice its digits, so a sum or
// product computed as a float and then rounded is the correctly rounded one.
class [[gnu::packed]] Half {
 public:
  Half() = default;
  Half(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = bits & 0x7fffffff;
    uint32_t result = 0;
    if (magnitude > 0x7f800000) {
      result = 0x7e00;
    } else if (magnitude >= 0x47800000) {
      result = 0x7c00;
    } else if (magnitude < 0x38800000) {
      // Floats near a half are 2^-24 apart, as subnormals are, so the addition does the rounding.
      result = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000;
    } else {
      const uint32_t to_even = (magnitude >> 13) & 1;
      result = (magnitude - exponent_shift + 0xfff + to_even) >> 13;
    }
    bits_ = static_cast<uint16_t>(result | ((bits >> 16) & 0x8000));
  }

  operator float() const {
    const uint32_t magnitude = bits_ & 0x7fff;
    float result = 0;
    if (magnitude >= 0x7c00)
      result = std::bit_cast<float>((magnitude << 13) | 0x7f800000);
    else if (magnitude < 0x400)
      result = static_cast<float>(magnitude) * 0x1p-24F;
    else
      result = std::bit_cast<float>((magnitude << 13) + exponent_shift);
    return (bits_ & 0x8000) != 0 ? -result : result;
  }

 private:
  // The difference of the two formats' biases, in a float's exponent field.
  static constexpr uint32_t exponent_shift = (127 - 15) << 23;
  uint16_t bits_;
};

}  // namespace plumb
