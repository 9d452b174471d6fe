#include "src/mpi/memory/blocks.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "device/core/text.hpp"
#include "src/mpi/memory/api.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

namespace {

MemoryBlocks all_blocks;

}  // namespace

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

void api::Alloc_mem(MPI_Aint size, Info* info, void* baseptr) {
  if (size < 0) raise(MPI_ERR_ARG, "size is {}, which is negative", size);
  if (!baseptr) raise(MPI_ERR_ARG, "baseptr is a null pointer");
  const size_t alignment = memory_alignment(info);
  const auto bytes = static_cast<size_t>(size);
  void* base = nullptr;
  // An empty block still gets an address of its own, so that it is freed like any other.
  if (posix_memalign(&base, alignment, std::max<size_t>(bytes, 1)) != 0)
    raise(MPI_ERR_NO_MEM, "cannot allocate {} bytes aligned to {}", size, alignment);
  std::unique_ptr<void, decltype(&std::free)> owner(base, &std::free);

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
  blocks.held.erase(found);
  std::free(base);
}

}  // namespace plumb::mpi
