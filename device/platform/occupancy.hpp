#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace plumb {

// Which of some equal blocks are in use: a bit for each, in memory that processes share. Zeros mean
// that all are free. There is no lock, so a process that stops half way holds up no other.
class Occupancy {
 public:
  using Word = std::atomic<uint64_t>;
  static constexpr size_t none = SIZE_MAX;
  static constexpr size_t words_for(size_t blocks) { return (blocks + 63) / 64; }

  explicit Occupancy(Word* words) : words_(words) {}

  // Takes the lowest `count` adjacent free blocks from `first` up to `end`, so that few pages are
  // ever touched, and returns the first of them or `none`. It sees all that their last user did.
  size_t claim(size_t first, size_t end, size_t count) const;
  void release(size_t first, size_t count) const;
  bool is_used(size_t block) const {
    return (words_[block / 64].load(std::memory_order_relaxed) >> block % 64 & 1) != 0;
  }

 private:
  size_t find(size_t from, size_t end, bool used) const;
  bool try_take(size_t first, size_t count) const;

  Word* words_;
};

}  // namespace plumb
