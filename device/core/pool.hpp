#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <utility>

#include "device/core/ledger.hpp"

namespace plumb {

// True under Valgrind or AddressSanitizer.
bool memory_is_checked();

// Keeps a bounded number of freed blocks for reuse, by power-of-two size. Under a memory checker
// it keeps none, so that the checker sees each block's true life. Live blocks are in the ledger.
class Pool {
 public:
  explicit Pool(Ledger& ledger, size_t bytes_kept_per_size = size_t{1} << 20);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { trim(); }

  void* allocate(size_t bytes) {
    const size_t index = shelf_of(bytes);
    if (index >= shelves || !shelves_[index].first) return allocate_fresh(bytes);
    Shelf& shelf = shelves_[index];
    shelf.bytes -= least_block << index;
    ledger_.add(Resource::pooled_block);
    return std::exchange(shelf.first, shelf.first->next);
  }

  void release(void* block, size_t bytes) noexcept {
    ledger_.remove(Resource::pooled_block);
    const size_t index = shelf_of(bytes);
    if (index >= shelves || shelves_[index].bytes >= bytes_kept_) return give_back(block, index);
    Shelf& shelf = shelves_[index];
    shelf.bytes += least_block << index;
    shelf.first = new (block) Spare{shelf.first};
  }

  // Returns every kept block to the heap.
  void trim() noexcept;

 private:
  struct Spare {
    Spare* next;
  };
  struct Shelf {
    Spare* first = nullptr;
    size_t bytes = 0;
  };
  static constexpr size_t least_block = 64;
  static constexpr size_t shelves = 15;  // up to 1 MiB

  static size_t shelf_of(size_t bytes) {
    return std::bit_width((bytes - (bytes != 0)) / least_block);
  }
  void* allocate_fresh(size_t bytes);
  static void give_back(void* block, size_t shelf) noexcept;

  Ledger& ledger_;
  size_t bytes_kept_;
  std::array<Shelf, shelves> shelves_{};
};

// Uninitialised bytes from a pool, aligned for any type.
class Scratch {
 public:
  Scratch() = default;
  Scratch(Pool& pool, size_t bytes)
      : pool_(&pool), data_(static_cast<std::byte*>(pool.allocate(bytes))), size_(bytes) {}
  Scratch(Scratch&& other) noexcept
      : pool_(other.pool_), data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}
  Scratch& operator=(Scratch&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Scratch() {
    if (data_) pool_->release(data_, size_);
  }

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  Pool* pool_ = nullptr;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace plumb
