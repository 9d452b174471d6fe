#pragma once

#include <vector>

#include "device/data/buffer.hpp"

namespace plumb::audit {

// The bytes that some buffers cover, without the gaps of their layouts.
class Footprint {
 public:
  struct Run {
    uintptr_t start;
    uintptr_t end;
  };

  Footprint() = default;
  explicit Footprint(std::span<const Buffer> buffers);
  explicit Footprint(const Buffer& buffer) : Footprint(std::span(&buffer, 1)) {}

  // Ascending, and apart.
  const std::vector<Run>& runs() const { return runs_; }
  bool empty() const { return runs_.empty(); }
  // Whether the buffers name a byte twice.
  bool has_repeats() const { return has_repeats_; }
  bool meets(const Footprint& other) const;
  // Of what that memory holds now.
  uint64_t checksum() const;

 private:
  std::vector<Run> runs_;
  bool has_repeats_ = false;
};

// Valgrind takes the result for defined, even if some of the bytes are not.
uint64_t checksum_of(std::span<const std::byte> bytes, uint64_t seed = 0);

// Whether the program has AddressSanitizer, and Plumb was built without it.
bool sanitizer_misses_plumb();
// Has that sanitizer report the first byte that the program may not touch, if there is one.
void show_to_sanitizer(const Footprint& footprint, bool is_written);

}  // namespace plumb::audit
