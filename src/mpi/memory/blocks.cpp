#include "src/mpi/memory/blocks.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "device/core/text.hpp"
#include "device/transport/shm/shared_heap.hpp"
#include "src/mpi/memory/api.hpp"
#include "src/mpi/runtime/chapter.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

// Null unless the process has it.
[[gnu::weak]] void leak_sanitizer() asm("__lsan_do_leak_check");

namespace {

MemoryBlocks all_blocks;
SharedHeap shared_heap;

// Valgrind and LeakSanitizer, which the application alone may have been built with, watch only
// what comes from malloc.
bool prepare_shared_heap() {
  return !memory_is_checked() && !leak_sanitizer &&
         pthread_atfork([] { shared_heap.before_fork(); },
                        [] { shared_heap.after_fork_in_parent(); },
                        [] { shared_heap.after_fork_in_child(); }) == 0;
}

// While it exists, blocks can come from memory that the node shares.
struct BlockSource final : ChapterOf<BlockSource> {
  ~BlockSource() override { shared_heap.close(); }
  NodeHeaps* node = device().settings().flag("PLUMB_SHARED_HEAP") ? device().heaps() : nullptr;
};

// An empty block still gets an address of its own, so that it is freed like any other.
void* allocate_block(size_t bytes, size_t alignment) {
  void* base = nullptr;
  if (const BlockSource* source = BlockSource::current(); source && source->node) {
    static const bool is_prepared = prepare_shared_heap();
    if (is_prepared) base = shared_heap.allocate(*source->node, bytes, alignment);
  }
  if (!base && posix_memalign(&base, alignment, std::max<size_t>(bytes, 1)) != 0)
    raise(MPI_ERR_NO_MEM, "cannot allocate {} bytes aligned to {}", bytes, alignment);
  return base;
}

void release_block(void* base, size_t bytes) {
  if (!shared_heap.release(base, bytes)) std::free(base);
}

}  // namespace

std::unique_ptr<Chapter> open_block_source() { return std::make_unique<BlockSource>(); }

MemoryBlocks& memory_blocks() { return all_blocks; }

size_t memory_alignment(const Info* info) {
  constexpr size_t cache_line = 64;
  const auto hint = info ? info->get("mpi_minimum_memory_alignment") : std::nullopt;
  if (!hint) return cache_line;
  std::string_view digits = hint->substr(0, hint->find_last_not_of(' ') + 1);
  digits.remove_prefix(std::min(digits.find_first_not_of(" +"), digits.size()));
  size_t alignment = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), alignment);
  if (error != std::errc() || end != digits.end() || !std::has_single_bit(alignment))
    raise(MPI_ERR_INFO_VALUE, "mpi_minimum_memory_alignment is \"{}\", which is not a power of two",
          printable(*hint));
  return std::max(alignment, cache_line);
}

void api::Alloc_mem(int64_t size, Info* info, void* baseptr) {
  if (size < 0) raise(MPI_ERR_ARG, "size is {}, which is negative", size);
  if (!baseptr) raise(MPI_ERR_ARG, "baseptr is a null pointer");
  const size_t alignment = memory_alignment(info);
  const auto bytes = static_cast<size_t>(size);
  void* base = allocate_block(bytes, alignment);
  const auto release = [bytes](void* block) { release_block(block, bytes); };
  std::unique_ptr<void, decltype(release)> owner(base, release);

  MemoryBlocks& blocks = memory_blocks();
  // An entry is there already if the application gave an earlier block to free().
  MemoryBlock& block = blocks.held[base];
  block.bytes = bytes;
  if (holding_events) {
    holding_events->released(block.site);
    holding_events->acquired(held_memory, block.site);
  }
  base = owner.release();
  std::memcpy(baseptr, &base, sizeof base);
}

void api::Free_mem(void* base) {
  if (!base) return;
  MemoryBlocks& blocks = memory_blocks();
  const auto found = blocks.held.find(base);
  if (found == blocks.held.end())
    raise(MPI_ERR_BASE, "base is {}, which MPI_Alloc_mem did not return or which is already freed",
          base);
  if (holding_events) holding_events->released(found->second.site);
  release_block(base, blocks.held.extract(found).mapped().bytes);
}

}  // namespace plumb::mpi
