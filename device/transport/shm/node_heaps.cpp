#include "device/transport/shm/node_heaps.hpp"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>

#include "device/data/buffer.hpp"

namespace plumb {
namespace {

// A multiple of every page size.
constexpr size_t segment_granule = 2 << 20;

size_t whole_granules(size_t bytes) {
  return (bytes + segment_granule - 1) / segment_granule * segment_granule;
}

// The kernel would grant a file of any size, and kill the process later.
bool node_has_memory_for(size_t bytes) {
  struct sysinfo machine {};
  return sysinfo(&machine) == 0 &&
         bytes <= (uint64_t{machine.totalram} + machine.totalswap) * machine.mem_unit;
}

}  // namespace

NodeHeaps::NodeHeaps(Arena& arena, const std::vector<int>& ranks, size_t own_place)
    : arena_(arena),
      ranks_(ranks),
      own_(own_place),
      file_(std::make_shared<HeapFile>(arena.mapping().take_file())),
      views_(ranks.size() * HeapIndex::most_segments) {}

NodeHeaps::~NodeHeaps() {
  constexpr size_t each = HeapIndex::most_segments;
  for (size_t view = 0; view < views_.size(); ++view)
    if (std::byte* data = views_[view].load())
      munmap(data, arena_.mailbox(view / each).heap.entries[view % each].bytes);
}

std::optional<HeapSegment> NodeHeaps::add_segment(size_t bytes) {
  HeapIndex& index = arena_.mailbox(own_).heap;
  const size_t count = index.count.load(std::memory_order_relaxed);
  if (count == HeapIndex::most_segments || !node_has_memory_for(bytes)) return std::nullopt;
  bytes = whole_granules(bytes);

  std::atomic<uint64_t>& taken = arena_.head().heap_bytes;
  const uint64_t first = whole_granules(arena_.mapping().size());
  uint64_t before = taken.load();
  do {
    if (!file_->grow_to(first + before + bytes)) return std::nullopt;
  } while (!taken.compare_exchange_strong(before, before + bytes));

  std::byte* data = file_->map(first + before, bytes);
  if (!data) return std::nullopt;
  index.entries[count] = {reinterpret_cast<uintptr_t>(data), first + before, bytes};
  index.count.store(count + 1, std::memory_order_release);
  return HeapSegment{file_, first + before, {data, bytes}};
}

std::byte* NodeHeaps::find(size_t place, RemoteRange range) const {
  const HeapIndex& index = arena_.mailbox(place).heap;
  for (size_t segment = index.count.load(std::memory_order_acquire); segment-- != 0;) {
    const HeapIndex::Entry& entry = index.entries[segment];
    const uint64_t within = range.address - entry.address;
    if (within >= entry.bytes || range.bytes > entry.bytes - within) continue;
    if (place == own_) return displace(nullptr, static_cast<int64_t>(range.address));
    std::byte* view = map(place, segment);
    return view ? view + within : nullptr;
  }
  return nullptr;
}

std::byte* NodeHeaps::find(ProcessId process, RemoteRange range) const {
  const auto found = std::lower_bound(ranks_.begin(), ranks_.end(), static_cast<int>(process));
  if (found == ranks_.end() || ProcessId{*found} != process) return nullptr;
  return find(static_cast<size_t>(found - ranks_.begin()), range);
}

std::byte* NodeHeaps::map(size_t place, size_t segment) const {
  std::atomic<std::byte*>& view = views_[place * HeapIndex::most_segments + segment];
  std::byte* known = view.load(std::memory_order_acquire);
  if (known) return known;
  const HeapIndex::Entry& entry = arena_.mailbox(place).heap.entries[segment];
  std::byte* fresh = file_->map(entry.offset, entry.bytes);
  if (!fresh) return nullptr;
  // Another rank's memory belongs in neither this one's core dump nor its children.
  madvise(fresh, entry.bytes, MADV_DONTDUMP);
  madvise(fresh, entry.bytes, MADV_DONTFORK);
  if (view.compare_exchange_strong(known, fresh)) return fresh;
  munmap(fresh, entry.bytes);
  return known;
}

}  // namespace plumb
