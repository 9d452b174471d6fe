#pragma once

#include <functional>

#include "device/bootstrap/bootstrap.hpp"
#include "device/platform/occupancy.hpp"
#include "device/platform/placement.hpp"
#include "device/platform/processor_turns.hpp"
#include "device/transport/doorbell.hpp"
#include "device/transport/offer_words.hpp"
#include "device/transport/shm/heap_index.hpp"
#include "device/transport/shm/ring.hpp"

namespace plumb {

// One packet in an inbox.
struct alignas(128) Slot {
  static constexpr size_t inline_bytes = 80;
  Header header;
  // The slot that was posted before this one, counting from 1, or 0.
  uint32_t earlier;
  uint32_t sender;
  // Its place among the payload cells, if the payload is longer than `inline_bytes`.
  uint64_t cell;
  std::byte payload[inline_bytes];
};
static_assert(sizeof(Slot) == 128);

// What a rank shows to the others. Fields that different ranks write lie on different lines.
struct Mailbox {
  static constexpr size_t most_slots = 256;
  // A rank's payload cells. Its spare ones come first: those are for senders to it that have used
  // up their share of their own.
  static constexpr size_t cell_bytes = 1024;
  static constexpr size_t spare_cells = 64;
  static constexpr size_t most_cells = 1024;

  Doorbell doorbell;
  Presence presence;

  // The slot that was posted last, counting from 1, or 0.
  alignas(128) std::atomic<uint32_t> latest;
  // Some sender has found no room, and has set its bit in `Arena::waiters`.
  std::atomic<uint32_t> has_waiters;
  // Some sender has earned a ring, and found none free.
  std::atomic<uint32_t> ring_is_wanted;
  Occupancy::Word used_rings;
  Occupancy::Word used_slots[Occupancy::words_for(most_slots)];

  alignas(128) Occupancy::Word used_cells[Occupancy::words_for(most_cells)];

  // Written once, at start-up. Reading `probe_value` at `probe_address` shows that `process` is
  // this rank's number in the reader's PID namespace too.
  alignas(128) pid_t process;
  uint64_t probe_address;
  uint64_t probe_value;
  ProcessorShare share;
  int domain;

  alignas(128) HeapIndex heap;
};

// How much a node's ranks each have, by the settings.
class ArenaSizes {
 public:
  ArenaSizes(const Settings& settings, size_t ranks);

  size_t slots_per_rank() const { return slots_; }
  // Its spare ones included.
  size_t cells_per_rank() const { return cells_; }
  size_t rings_per_rank() const { return rings_; }
  RingShape ring_shape() const { return ring_shape_; }
  // Each rank has a ring for every other.
  bool has_rings_for_all() const { return rings_ + 1 >= ranks_; }
  // And those hold whole large messages.
  bool has_wide_rings() const { return has_rings_for_all() && ring_shape_.data_bytes >= 128 << 10; }
  size_t area_bytes() const { return area_bytes_; }

 protected:
  size_t ranks_;
  size_t slots_;
  size_t cells_;
  size_t rings_;
  RingShape ring_shape_;
  size_t area_bytes_;
};

// Where everything lies in a node's shared memory. Each part has an equal piece for each rank, and
// a page costs nothing until it is touched.
class Arena : public ArenaSizes {
 public:
  struct Head {
    // Of the sizes that the first rank to come laid the arena out by.
    std::atomic<uint64_t> layout;
    // How much of the file past the arena the ranks have taken for their shared heaps.
    std::atomic<uint64_t> heap_bytes;
    NodeFacts facts;
    ProcessorTurns turns;
  };

  // Gives the same zero-filled memory, of so many bytes, to each of the node's ranks.
  using Map = std::function<SharedMapping(size_t bytes)>;
  // Throws Fault::setting if the ranks would lay it out differently. The arena of a further shard
  // has no areas or doorbells: those are in the `principal` one.
  Arena(const Settings& settings, const Map& map, size_t ranks, const Arena* principal = nullptr);

  SharedMapping& mapping() { return mapping_; }
  Head& head() const { return *reinterpret_cast<Head*>(mapping_.data()); }
  Mailbox& mailbox(size_t rank) const { return at<Mailbox>(mailboxes_at_)[rank]; }
  // The one that has the rank's doorbell and its process number.
  Mailbox& principal_mailbox(size_t rank) const { return principal_.mailbox(rank); }
  OfferWords offers(size_t rank) const { return {at<OfferWords::Word>(offers_at_), ranks_, rank}; }
  // A bit for each rank that waits for room at this one.
  std::span<Occupancy::Word> waiters(size_t rank) const {
    const size_t words = Occupancy::words_for(ranks_);
    return {at<Occupancy::Word>(waiters_at_) + rank * words, words};
  }
  Slot* slots(size_t rank) const { return at<Slot>(slots_at_) + rank * slots_; }
  // Cells are numbered through all ranks.
  std::byte* cell(size_t number) const {
    return at<std::byte>(cells_at_) + number * Mailbox::cell_bytes;
  }
  // One of those that `rank` reads.
  std::byte* ring(size_t rank, size_t number) const {
    return at<std::byte>(rings_at_) + (rank * rings_ + number) * ring_shape_.total_bytes();
  }
  std::byte* areas() const { return at<std::byte>(areas_at_); }

 private:
  template <class T>
  T* at(size_t offset) const {
    return reinterpret_cast<T*>(mapping_.data() + offset);
  }

  const Arena& principal_;
  size_t mailboxes_at_;
  size_t offers_at_;
  size_t waiters_at_;
  size_t slots_at_;
  size_t cells_at_;
  size_t rings_at_;
  size_t areas_at_;
  SharedMapping mapping_;
};

}  // namespace plumb
