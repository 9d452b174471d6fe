#include "device/transport/shm/free_ranges.hpp"

namespace plumb {

std::optional<uintptr_t> FreeRanges::take(size_t bytes, size_t alignment) {
  const auto fit = by_size_.lower_bound({bytes + alignment - granule, 0});
  if (fit == by_size_.end()) return std::nullopt;
  const auto [room, start] = *fit;
  const size_t gap = (0 - start) % alignment;
  remove(start, room);
  add(start, gap);
  add(start + gap + bytes, room - gap - bytes);
  return start + gap;
}

void FreeRanges::give(uintptr_t start, size_t bytes) {
  if (const auto next = by_start_.find(start + bytes); next != by_start_.end()) {
    bytes += next->second;
    remove(next->first, next->second);
  }
  if (const auto next = by_start_.upper_bound(start); next != by_start_.begin()) {
    const auto [earlier, size] = *std::prev(next);
    if (earlier + size == start) {
      remove(earlier, size);
      return add(earlier, size + bytes);
    }
  }
  add(start, bytes);
}

void FreeRanges::add(uintptr_t start, size_t bytes) {
  if (bytes == 0) return;
  by_start_.emplace(start, bytes);
  by_size_.emplace(bytes, start);
}

void FreeRanges::remove(uintptr_t start, size_t bytes) {
  by_start_.erase(start);
  by_size_.erase({bytes, start});
}

}  // namespace plumb
