#pragma once

#include <vector>

#include "device/transport/shm/arena.hpp"

namespace plumb {

// Room for the payloads that fit neither a slot nor a ring. A sender has a bounded pool of cells,
// and a receiver frees those that it has read. A slow receiver may hold only a share of the pool.
// Past that, or when slow receivers hold all of it, the payload goes into the receiver's spare
// cells, so a send depends on no rank but its own receiver.
class PayloadCells {
 public:
  static constexpr size_t none = Occupancy::none;
  static constexpr size_t longest_payload = 32 << 10;

  PayloadCells(const Arena& arena, size_t rank)
      : arena_(arena), rank_(rank), holders_(arena.cells_per_rank()) {}

  // Copies the payload into adjacent cells, and returns its place or `none`. `held` is the caller's
  // to keep for this receiver: no fewer than the cells of the pool that it holds.
  size_t fill(size_t receiver, size_t& held, const Buffer& payload);
  const std::byte* payload(size_t place) const { return arena_.cell(0) + place; }
  // By the receiver.
  void release(size_t place, size_t bytes) const;

 private:
  static size_t cells_for(size_t bytes) {
    return (bytes + Mailbox::cell_bytes - 1) / Mailbox::cell_bytes;
  }
  Occupancy cells_of(size_t rank) const { return Occupancy(arena_.mailbox(rank).used_cells); }
  size_t claim_own(size_t receiver, size_t& held, size_t count);

  const Arena& arena_;
  size_t rank_;
  // For each cell of the pool, the receiver that it last went to.
  std::vector<uint16_t> holders_;
  PayloadWriter payload_writer_;
};

}  // namespace plumb
