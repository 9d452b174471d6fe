#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace plumb {

// Shared words that settle, with no message, whether one rank's offer is taken by its receiver or
// cancelled by its sender: the first to put the offer's generation in its word has won. A sender
// touches them only to cancel, so they stay in the receiver's cache.
class OfferWords {
 public:
  static constexpr size_t count = 16384;
  static constexpr size_t per_line = 16;
  using Word = std::atomic<uint32_t>;

  // The ranks' lines are interleaved, so that the few in use lie on few pages.
  OfferWords(Word* all, size_t ranks, size_t rank)
      : first_(all + rank * per_line), stride_(ranks * per_line) {}

  // A ticket has its generation in the high half, and its word's number in the low.
  static bool covers(uint64_t ticket) { return static_cast<uint32_t>(ticket) < count; }
  bool try_settle(uint64_t ticket) const {
    const auto number = static_cast<uint32_t>(ticket);
    const auto generation = static_cast<uint32_t>(ticket >> 32);
    return first_[number / per_line * stride_ + number % per_line].exchange(generation) !=
           generation;
  }

 private:
  Word* first_;
  size_t stride_;
};

}  // namespace plumb
