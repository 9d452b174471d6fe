#pragma once

#include <atomic>

#include "device/platform/shared_mapping.hpp"
#include "src/mpi/window/delegation_queue.hpp"
#include "src/mpi/window/exposure.hpp"
#include "src/mpi/window/parts.hpp"

namespace plumb::mpi {

// A lock in shared memory whose holder waits for nothing, so that nobody need drive progress.
class SpinLock {
 public:
  void lock() {
    if (held_.exchange(1, std::memory_order_acquire) != 0) [[unlikely]]
      lock_contended();
  }
  void unlock() { held_.store(0, std::memory_order_release); }

 private:
  void lock_contended();
  std::atomic<uint32_t> held_;
};

// What one rank shares with the others. It starts as zeros. Fields that different ranks write lie
// on different cache lines.
struct RankState {
  // An offset into the area if the memory is there, and else an address in the rank's process.
  alignas(128) uint64_t base;
  // Of a dynamic window: the RegionJournal's list in the rank's process. They change under `guard`.
  uint64_t regions;
  uint64_t region_count;
  uint64_t region_edition;
  std::atomic<uint64_t> detachments;

  // Held for each atomic access to this rank's memory.
  alignas(128) SpinLock guard;

  // Of the passive-target lock: how many share it, or -1 while it is held exclusively.
  alignas(128) std::atomic<int32_t> holders;
  std::atomic<uint32_t> waiters;
  // This rank waits for some lock, and may fall asleep.
  std::atomic<uint32_t> wants_notice;

  alignas(128) std::atomic<uint64_t> notices_seen;
  // Known only when the window closes.
  std::atomic<uint64_t> notices_sent;
};

// How allocated memory is laid out. The same on all ranks.
struct Arrangement {
  // No gap lies between one rank's memory and the next's.
  bool contiguous;
  int64_t alignment;
};

// The shared memory of a window on one node: a RankState for each rank, and then the window's
// memory if the library provides it, or else a delegation queue for each rank. It has no name, and
// goes when the last rank unmaps it.
class NodeArea {
 public:
  // Collective, and fails on all ranks or none.
  NodeArea(Comm& comm, const Exposure& exposure, const Parts& parts, Arrangement arrangement);

  RankState& operator[](int rank) const {
    return reinterpret_cast<RankState*>(mapping_.data())[rank];
  }
  // Where the caller can load and store all of a rank's part, or null.
  std::byte* mapped_base(int rank) const { return mapped_[rank]; }
  // These two are for an area that does not hold the memory. The address is in the rank's process.
  std::byte* address_of(int rank) const { return displace(nullptr, (*this)[rank].base); }
  DelegationQueue& queue_of(int rank) const { return queues_[rank]; }

 private:
  void find_parts(const Comm& comm, const Exposure& exposure, const Parts& parts);

  SharedMapping mapping_;
  DelegationQueue* queues_ = nullptr;
  std::vector<std::byte*> mapped_;
};

// Where some bytes of a rank's address space lie in the caller's, if they are in its shared heap.
std::byte* find_in_heap(const Comm& comm, int rank, const void* address, size_t bytes);

// Raises MPI_ERR_NO_MEM for more than the node has. The kernel would grant it, and kill later.
void check_memory_exists(__int128_t bytes);

}  // namespace plumb::mpi
