#pragma once

#include <optional>
#include <span>

#include "device/bootstrap/directory.hpp"
#include "device/platform/occupancy.hpp"

namespace plumb {

// Sees each access to a node area, for tests that count what crosses between caches.
class AccessObserver {
 public:
  virtual void accessed(const void* data, size_t bytes, bool is_write) = 0;

 protected:
  ~AccessObserver() = default;
};

// The bounded shared memory from which a node's geometries take their areas, as one rank sees it.
class NodeMemory {
 public:
  // What `bytes` of budget take, with their bookkeeping.
  static size_t size_for(size_t bytes) {
    return map_bytes(bytes / granule) + bytes / granule * granule;
  }

  // Where so many bytes now start, or nothing if there is no room. They are not zeroed.
  std::optional<uint64_t> claim(size_t bytes) const;
  // By any rank, once none will touch them again.
  void release(uint64_t offset, size_t bytes) const;
  std::byte* at(uint64_t offset) const { return data_ + offset; }

  // Ends the sleep of a rank on this node, if it sleeps.
  virtual void wake(ProcessId process) = 0;
  AccessObserver* observer = nullptr;

 protected:
  // `memory` is zero-filled, aligned to a page, and `size_for(bytes)` long.
  NodeMemory(std::byte* memory, size_t bytes)
      : granules_(bytes / granule),
        occupancy_(reinterpret_cast<Occupancy::Word*>(memory)),
        data_(memory + map_bytes(granules_)) {}
  ~NodeMemory() = default;

 private:
  static constexpr size_t granule = 4096;
  static size_t granules_in(size_t bytes) { return (bytes + granule - 1) / granule; }
  static size_t map_bytes(size_t granules) {
    return granules_in(Occupancy::words_for(granules) * sizeof(Occupancy::Word)) * granule;
  }

  size_t granules_;
  Occupancy occupancy_;
  std::byte* data_;
};

}  // namespace plumb
