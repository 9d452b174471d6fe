#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace plumb {

// The unused parts of a range of addresses. It takes the best fit, and joins neighbours.
class FreeRanges {
 public:
  // Every start, size and alignment is a multiple of this.
  static constexpr size_t granule = 64;

  std::optional<uintptr_t> take(size_t bytes, size_t alignment);
  void give(uintptr_t start, size_t bytes);
  // From each start to its size.
  const std::map<uintptr_t, size_t>& by_start() const { return by_start_; }

 private:
  void add(uintptr_t start, size_t bytes);
  void remove(uintptr_t start, size_t bytes);

  std::map<uintptr_t, size_t> by_start_;
  std::set<std::pair<size_t, uintptr_t>> by_size_;
};

}  // namespace plumb
