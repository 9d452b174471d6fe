#include "device/transport/shm/payload_cells.hpp"

namespace plumb {

size_t PayloadCells::claim_own(size_t receiver, size_t& held, size_t count) {
  const Occupancy own = cells_of(rank_);
  const size_t end = holders_.size();
  const size_t share = (end - Mailbox::spare_cells) / 4;
  if (held + count > share) {
    held = 0;
    for (size_t cell = Mailbox::spare_cells; cell < end; ++cell)
      held += holders_[cell] == static_cast<uint16_t>(receiver) && own.is_used(cell) ? 1 : 0;
    if (held + count > share) return none;
  }
  const size_t first = own.claim(Mailbox::spare_cells, end, count);
  if (first == none) return none;
  std::fill_n(&holders_[first], count, static_cast<uint16_t>(receiver));
  held += count;
  return first;
}

size_t PayloadCells::fill(size_t receiver, size_t& held, const Buffer& payload) {
  const size_t count = cells_for(payload.bytes());
  size_t owner = rank_;
  size_t first = claim_own(receiver, held, count);
  // No run straddles the middle, so a sender that stops with one leaves room for the longest.
  constexpr size_t half = Mailbox::spare_cells / 2;
  static_assert(half * Mailbox::cell_bytes == longest_payload);
  for (size_t start = 0; first == none && start < Mailbox::spare_cells; start += half)
    first = cells_of(owner = receiver).claim(start, start + half, count);
  if (first == none) return none;
  const size_t skew = PayloadWriter::skew_of(payload);
  const size_t place = (owner * arena_.cells_per_rank() + first) * Mailbox::cell_bytes +
                       (cells_for(skew + payload.bytes()) == count ? skew : 0);
  payload_writer_.fill(payload, {arena_.cell(0) + place, payload.bytes()});
  return place;
}

void PayloadCells::release(size_t place, size_t bytes) const {
  const size_t cell = place / Mailbox::cell_bytes;
  cells_of(cell / arena_.cells_per_rank())
      .release(cell % arena_.cells_per_rank(), cells_for(bytes));
}

}  // namespace plumb
