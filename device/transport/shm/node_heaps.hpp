#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "device/transport/remote_memory.hpp"
#include "device/transport/shm/arena.hpp"
#include "device/transport/shm/heap_file.hpp"

namespace plumb {

// A piece of a rank's shared heap, as that rank has it mapped.
struct HeapSegment {
  std::shared_ptr<const HeapFile> file;
  uint64_t offset;
  std::span<std::byte> memory;
};

// The shared heaps of a node's ranks, as one of them sees them. A rank lists its segments in the
// arena, and another maps one when it first needs it, with no help from the owner.
class NodeHeaps {
 public:
  // `ranks` are the job's ranks on this node, in ascending order. It and the arena outlive this.
  NodeHeaps(Arena& arena, const std::vector<int>& ranks, size_t own_place);
  NodeHeaps(const NodeHeaps&) = delete;
  NodeHeaps& operator=(const NodeHeaps&) = delete;
  ~NodeHeaps();

  // At least `bytes` of zero-filled memory, or nothing if that cannot be had. The caller unmaps it,
  // but not while another rank may still look for any of this one's addresses.
  std::optional<HeapSegment> add_segment(size_t bytes);

  // Where a range of a rank's address space lies in this process, or null if it is not within one
  // segment of that rank's heap. Any thread may ask.
  std::byte* find(size_t place, RemoteRange range) const;
  std::byte* find(ProcessId process, RemoteRange range) const;
  bool holds(std::span<const std::byte> own) const {
    return find(own_, {reinterpret_cast<uintptr_t>(own.data()), own.size()}) != nullptr;
  }

 private:
  std::byte* map(size_t place, size_t segment) const;

  Arena& arena_;
  const std::vector<int>& ranks_;
  size_t own_;
  std::shared_ptr<const HeapFile> file_;
  // By place and segment; null until it is mapped.
  mutable std::vector<std::atomic<std::byte*>> views_;
};

}  // namespace plumb
