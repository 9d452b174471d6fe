#include "device/transport/shm/shared_heap.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "device/data/buffer.hpp"

namespace plumb {
namespace {

// Enough that a loop which allocates and frees does not take its page faults again.
constexpr size_t most_idle_bytes = 32 << 20;

size_t block_bytes(size_t bytes) {
  return (std::max<size_t>(bytes, 1) - 1) / FreeRanges::granule * FreeRanges::granule +
         FreeRanges::granule;
}

}  // namespace

void* SharedHeap::take(Segment& segment, size_t bytes, size_t alignment) {
  const std::optional<uintptr_t> start = segment.free.take(bytes, alignment);
  if (!start) return nullptr;
  ++segment.blocks;
  return displace(nullptr, static_cast<int64_t>(*start));
}

void* SharedHeap::allocate(NodeHeaps& node, size_t bytes, size_t alignment) {
  if (bytes > INT64_MAX / 2 || alignment > INT64_MAX / 2) return nullptr;
  bytes = block_bytes(bytes);
  alignment = std::max(alignment, FreeRanges::granule);
  const std::lock_guard guard(mutex_);
  size_t total = 0;
  for (Segment& segment : segments_) {
    total += segment.memory.size();
    if (void* block = take(segment, bytes, alignment)) {
      idle_bytes_ -= std::min(idle_bytes_, bytes);
      return block;
    }
  }
  // The heap grows by half, so that it has few segments.
  const size_t needed = bytes + alignment - FreeRanges::granule;
  std::optional<HeapSegment> added = node.add_segment(std::max(needed, total / 2));
  if (!added) return nullptr;
  Segment& segment = segments_.emplace_back(Segment{std::move(*added), {}});
  segment.free.give(reinterpret_cast<uintptr_t>(segment.memory.data()), segment.memory.size());
  return take(segment, bytes, alignment);
}

bool SharedHeap::release(void* block, size_t bytes) {
  const auto start = reinterpret_cast<uintptr_t>(block);
  const std::lock_guard guard(mutex_);
  for (Segment& segment : segments_) {
    if (start - reinterpret_cast<uintptr_t>(segment.memory.data()) >= segment.memory.size())
      continue;
    segment.free.give(start, block_bytes(bytes));
    --segment.blocks;
    idle_bytes_ += block_bytes(bytes);
    if (idle_bytes_ > most_idle_bytes) discard_free_pages();
    return true;
  }
  return false;
}

void SharedHeap::discard_free_pages() {
  for (const Segment& segment : segments_)
    for (const auto& [start, bytes] : segment.free.by_start())
      if (segment.file) discard_pages({displace(nullptr, static_cast<int64_t>(start)), bytes});
  idle_bytes_ = 0;
}

void SharedHeap::close() {
  const std::lock_guard guard(mutex_);
  discard_free_pages();
  std::erase_if(segments_, [](const Segment& segment) {
    return segment.blocks == 0 && munmap(segment.memory.data(), segment.memory.size()) == 0;
  });
}

// The copy is made here and not in the child, since the parent goes on writing after the fork.
void SharedHeap::before_fork() {
  mutex_.lock();
  if (idle_bytes_ != 0) discard_free_pages();
  for (Segment& segment : segments_) {
    if (!segment.file) continue;
    const size_t bytes = segment.memory.size();
    void* copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED) continue;
    segment.snapshot = copy;
    if (!segment.file->read(segment.offset, {static_cast<std::byte*>(copy), bytes}))
      std::memcpy(copy, segment.memory.data(), bytes);
  }
}

void SharedHeap::after_fork_in_parent() {
  for (Segment& segment : segments_)
    if (segment.snapshot) munmap(std::exchange(segment.snapshot, nullptr), segment.memory.size());
  mutex_.unlock();
}

// Without a copy the child may see what the parent writes later, but never the other way round.
void SharedHeap::after_fork_in_child() {
  for (Segment& segment : segments_) {
    const auto file = std::exchange(segment.file, nullptr);
    const std::span<std::byte> memory = segment.memory;
    void* copy = std::exchange(segment.snapshot, nullptr);
    const bool has_copy =
        copy && mremap(copy, memory.size(), memory.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                       memory.data()) != MAP_FAILED;
    if (file && !has_copy && !file->map_privately(segment.offset, memory))
      mprotect(memory.data(), memory.size(), PROT_READ);
  }
  mutex_.unlock();
}

}  // namespace plumb
