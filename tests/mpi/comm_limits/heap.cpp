#include "tests/mpi/comm_limits/heap.hpp"

#include <malloc.h>

#include <cstdlib>
#include <new>

namespace plumb::test::heap {

int64_t live_bytes = 0;
int64_t allowance = -1;

namespace {
int64_t footprint(void* block) { return static_cast<int64_t>(malloc_usable_size(block) + 8); }
}  // namespace

}  // namespace plumb::test::heap

namespace heap = plumb::test::heap;

void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  if (heap::allowance == 0) return nullptr;
  if (heap::allowance > 0) --heap::allowance;
  void* block = std::malloc(bytes + (bytes == 0));
  if (block) heap::live_bytes += heap::footprint(block);
  return block;
}

void* operator new(size_t bytes) {
  void* block = operator new(bytes, std::nothrow);
  if (!block) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept {
  if (block) heap::live_bytes -= heap::footprint(block);
  std::free(block);
}

void operator delete(void* block, size_t) noexcept { operator delete(block); }
