#pragma once

#include <atomic>
#include <cstdint>

namespace plumb {

// Where the segments of one rank's shared heap lie. It is in shared memory, and only grows.
struct HeapIndex {
  static constexpr size_t most_segments = 40;
  struct Entry {
    // In the owner's address space, and in the node's HeapFile.
    uint64_t address;
    uint64_t offset;
    uint64_t bytes;
  };

  // Stored after the entry that it adds.
  std::atomic<uint64_t> count;
  Entry entries[most_segments];
};

}  // namespace plumb
