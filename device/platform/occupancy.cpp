#include "device/platform/occupancy.hpp"

#include <algorithm>
#include <bit>

namespace plumb {
namespace {

// The bits of the blocks from `block` up to `end` that lie in the same word as `block`.
uint64_t bits_in_word(size_t block, size_t end) {
  const size_t count = std::min(end - block, 64 - block % 64);
  return UINT64_MAX >> (64 - count) << block % 64;
}
size_t start_of_next_word(size_t block) { return (block | 63) + 1; }

}  // namespace

size_t Occupancy::find(size_t from, size_t end, bool used) const {
  for (size_t block = from; block < end; block = start_of_next_word(block)) {
    const uint64_t word = words_[block / 64].load(std::memory_order_relaxed);
    if (const uint64_t bits = (used ? word : ~word) & bits_in_word(block, end))
      return block / 64 * 64 + std::countr_zero(bits);
  }
  return end;
}

bool Occupancy::try_take(size_t first, size_t count) const {
  for (size_t block = first; block < first + count; block = start_of_next_word(block)) {
    Word& word = words_[block / 64];
    const uint64_t bits = bits_in_word(block, first + count);
    uint64_t seen = word.load(std::memory_order_relaxed);
    do {
      if ((seen & bits) == 0) continue;
      release(first, block - first);
      return false;
    } while (!word.compare_exchange_weak(seen, seen | bits, std::memory_order_acquire));
  }
  return true;
}

size_t Occupancy::claim(size_t first, size_t end, size_t count) const {
  while ((first = find(first, end, false)) + count <= end) {
    const size_t obstacle = find(first + 1, first + count, true);
    if (obstacle != first + count)
      first = obstacle;
    else if (try_take(first, count))
      return first;
  }
  return none;
}

void Occupancy::release(size_t first, size_t count) const {
  for (size_t block = first; block < first + count; block = start_of_next_word(block))
    words_[block / 64].fetch_and(~bits_in_word(block, first + count));
}

}  // namespace plumb
