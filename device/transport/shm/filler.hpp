#pragma once

#include <array>

#include "device/core/chooser.hpp"
#include "device/data/buffer.hpp"

namespace plumb {

// Copies payloads into one ring. Ordinary stores are best between cores that share a cache. Between
// others each line must be fetched back from the reader first, and stores that bypass the cache are
// twice as fast. A virtual machine hides which is the case, and changes it, so both are timed.
class Filler {
 public:
  static constexpr size_t least_bypassing = 2048;

  // `into` starts a cache line. A release store that follows publishes the bytes.
  void fill(const Buffer& payload, std::span<std::byte> into) {
    if (into.size() < least_bypassing) return payload.pack(0, into);
    fill_by_choice(payload, into);
  }

 private:
  void fill_by_choice(const Buffer& payload, std::span<std::byte> into);

  // For each power of two from `least_bypassing`; then the same for payloads that must be packed.
  std::array<std::array<Chooser, 5>, 2> choosers_;
};

}  // namespace plumb
