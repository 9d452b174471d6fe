#pragma once

#include <array>

#include "device/core/chooser.hpp"
#include "device/data/buffer.hpp"

namespace plumb {

// Copies payloads into memory that another core will read. An ordinary store first fetches its line
// back from that core. A string move, and a store that bypasses the cache, write whole lines
// without that, and can be three times as fast. Which is best depends on the processor and on how
// far apart the cores are. A virtual machine hides that, and changes it, so all three are timed.
class PayloadWriter {
 public:
  static constexpr size_t least_bulk = 1024;

  // How far into a cache line the payload should start: string moves are fastest between places
  // that are aligned alike.
  static uint32_t skew_of(const Buffer& payload) {
    return payload.bytes() >= least_bulk && payload.is_contiguous()
               ? reinterpret_cast<uintptr_t>(payload.data()) % 64
               : 0;
  }
  // A release store that follows publishes the bytes.
  void fill(const Buffer& payload, std::span<std::byte> into) {
    if (into.size() < least_bulk) return payload.pack(0, into);
    fill_by_choice(payload, into);
  }

 private:
  void fill_by_choice(const Buffer& payload, std::span<std::byte> into);

  // For each power of two from `least_bulk`; then the same for payloads that must be packed.
  std::array<std::array<Chooser<3>, 6>, 2> choosers_;
};

}  // namespace plumb
