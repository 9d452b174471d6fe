#include "device/transport/shm/arena.hpp"

#include <bit>

#include "device/core/error.hpp"
#include "device/transport/node_memory.hpp"

namespace plumb {
namespace {

// A node of a few ranks can afford rings that hold whole large messages. A rank's rings together
// should outgrow its core's own cache: a line that is still there must be fetched back before it
// is written again, which makes a middling message a third slower.
RingShape ring_shape_for(const Settings& settings, size_t ranks) {
  const auto asked = static_cast<uint32_t>(settings.integer("PLUMB_RING_BYTES"));
  const auto senders = static_cast<uint32_t>(std::max<size_t>(ranks, 2) - 1);
  const uint32_t usual = ranks <= 8 ? (2 << 20) / senders : 8 << 10;
  const uint32_t bytes = std::bit_ceil(asked != 0 ? std::max(asked, 1024U) : usual);
  return {std::clamp(bytes / 128, 2U, 1024U), bytes};
}

}  // namespace

ArenaSizes::ArenaSizes(const Settings& settings, size_t ranks)
    : ranks_(ranks),
      slots_(settings.integer("PLUMB_INBOX_SLOTS")),
      cells_(Mailbox::spare_cells + settings.integer("PLUMB_CELL_BYTES") / Mailbox::cell_bytes),
      rings_(std::min<size_t>(settings.integer("PLUMB_RINGS"), ranks - 1)),
      ring_shape_(ring_shape_for(settings, ranks)),
      area_bytes_(ranks * settings.integer("PLUMB_AREA_BYTES")) {}

Arena::Arena(const Settings& settings, const Map& map, size_t ranks, const Arena* principal)
    : ArenaSizes(settings, ranks), principal_(principal ? *principal : *this) {
  if (principal) area_bytes_ = 0;
  size_t end = 0;
  const auto place = [&](size_t bytes) {
    constexpr size_t alignment = 4096;
    return std::exchange(end, end + (bytes + alignment - 1) / alignment * alignment);
  };
  place(sizeof(Head));
  mailboxes_at_ = place(ranks * sizeof(Mailbox));
  waiters_at_ = place(ranks * Occupancy::words_for(ranks) * sizeof(Occupancy::Word));
  slots_at_ = place(ranks * slots_ * sizeof(Slot));
  cells_at_ = place(ranks * cells_ * Mailbox::cell_bytes);
  rings_at_ = place(ranks * rings_ * ring_shape_.total_bytes());
  offers_at_ = place(ranks * OfferWords::count * sizeof(OfferWords::Word));
  areas_at_ = place(NodeMemory::size_for(area_bytes_));
  mapping_ = map(end);

  // Ranks compare their other settings by messages, which need these to be the same already.
  uint64_t layout = 0;
  for (const size_t size : {slots_, cells_, rings_, size_t{ring_shape_.data_bytes}, area_bytes_})
    layout = (layout + size) * 0x9e3779b97f4a7c15 | 1;
  if (uint64_t first = 0; !head().layout.compare_exchange_strong(first, layout) && first != layout)
    fail(
        Fault::setting,
        "the ranks differ in PLUMB_INBOX_SLOTS, PLUMB_CELL_BYTES, PLUMB_RINGS, PLUMB_RING_BYTES or "
        "PLUMB_AREA_BYTES; every rank must be given the same");
}

}  // namespace plumb
