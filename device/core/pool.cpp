#include "device/core/pool.hpp"

#include <valgrind/valgrind.h>

#include <new>

namespace plumb {

// Blocks of over 2 KiB start a cache line. Copies into them are several times slower otherwise, on
// some processors, and the kernel's above all.
constexpr size_t first_aligned_shelf = 6;
constexpr std::align_val_t line_alignment{64};

bool memory_is_checked() {
#if defined(__SANITIZE_ADDRESS__)
  return true;
#else
  return RUNNING_ON_VALGRIND != 0;
#endif
}

Pool::Pool(Ledger& ledger, size_t bytes_kept_per_size)
    : ledger_(ledger), bytes_kept_(memory_is_checked() ? 0 : bytes_kept_per_size) {}

void* Pool::allocate_fresh(size_t bytes) {
  const size_t index = shelf_of(bytes);
  if (bytes_kept_ != 0 && index < shelves) bytes = least_block << index;
  void* block =
      index < first_aligned_shelf ? ::operator new(bytes) : ::operator new(bytes, line_alignment);
  ledger_.add(Resource::pooled_block);
  return block;
}

void Pool::give_back(void* block, size_t shelf) noexcept {
  if (shelf < first_aligned_shelf) return ::operator delete(block);
  ::operator delete(block, line_alignment);
}

void Pool::trim() noexcept {
  for (size_t index = 0; index < shelves; ++index) {
    Shelf& shelf = shelves_[index];
    while (shelf.first) give_back(std::exchange(shelf.first, shelf.first->next), index);
    shelf.bytes = 0;
  }
}

}  // namespace plumb
