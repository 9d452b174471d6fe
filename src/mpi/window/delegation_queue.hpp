#pragma once

// A target that is waiting in MPI can access its private memory sooner than the kernel can: a
// system call costs more than a round trip, and each further run of a datatype more than a packet.
// So an origin cuts an access into delegations, writes them to its queue in shared memory, and
// sends the target a notice. What the target has not taken after a while, the origin withdraws and
// does through the kernel; it thus never depends on the target.
//
// One origin's delegations for a target are done in order: the target takes them from the oldest,
// the origin withdraws them from the newest, and each does so by a compare-and-swap.

#include <atomic>

#include "src/mpi/window/access.hpp"

namespace plumb::mpi {

inline constexpr size_t line_bytes = 64;

struct alignas(128) Delegation {
  enum Phase : uint64_t { unused, offered, taken, withdrawn, done, failed, phases = 8 };
  static uint64_t state_of(uint64_t serial, Phase phase) { return serial * phases + phase; }

  std::atomic<uint64_t> state;
  // Read before the delegation is taken, when the origin may be writing the next in its place.
  std::atomic<int32_t> target;
  Action action;
  // The delegation is `bytes` of the access at `offset`, of which `skipped` came in earlier
  // delegations.
  int64_t offset;
  uint64_t skipped;
  uint32_t bytes;
  // From the queue's start: the operand and afterwards the result; a DelegationLayout, or 0 for
  // none.
  uint32_t data_at;
  uint32_t layout_at;
  alignas(16) std::byte short_data[80];

  Buffer piece_in(const void* base, const Layout* layout) const {
    return Place{offset, skipped + bytes, layout}.in(base).slice(skipped, bytes);
  }
};
static_assert(sizeof(Delegation) == 128);

// The target's datatype. A short description follows; the target reads a longer one at `address` in
// the origin, unless it still knows the number.
struct DelegationLayout {
  static constexpr size_t longest_short = 1000;

  uint64_t number;
  uint64_t address;
  uint64_t bytes;
};

// Serials from `first` up to `end`.
struct DelegationRange {
  uint64_t first = 0;
  uint64_t end = 0;
  // Where the first one's data lie, so that the target can fetch them along with it.
  uint32_t data_at = 0;
  uint32_t data_bytes = 0;
};

// One origin's. It starts as zeros, and takes memory only as far as it is used.
struct DelegationQueue {
  static constexpr uint64_t length = 64;

  Delegation& operator[](uint64_t serial) { return delegations[serial % length]; }
  std::byte* at(uint32_t offset) { return reinterpret_cast<std::byte*>(this) + offset; }

  Delegation delegations[length];
  std::byte data[128 << 10];
};

}  // namespace plumb::mpi
