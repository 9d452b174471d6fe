#include "device/core/pool.hpp"

#include <valgrind/valgrind.h>

namespace plumb {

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
  void* block = ::operator new(index<shelves && bytes_kept_> 0 ? least_block << index : bytes);
  ledger_.add(Resource::pooled_block);
  return block;
}

void Pool::trim() noexcept {
  for (Shelf& shelf : shelves_) {
    while (shelf.first) ::operator delete(std::exchange(shelf.first, shelf.first->next));
    shelf.bytes = 0;
  }
}

}  // namespace plumb
