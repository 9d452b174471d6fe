#pragma once

#include "device/transport/doorbell.hpp"
#include "device/transport/offer_words.hpp"
#include "device/transport/shm/ring.hpp"

namespace plumb {

// The inline path to and from one peer on this node: the rings that the pair has earned, which the
// message layer uses with no call between. Either direction may have no ring, now or later. The
// link uses the same rings, so packets keep their order whichever of the two sends them.
class Lane {
 public:
  // Payloads up to this size travel in the header's cache line.
  static constexpr size_t inline_bytes = Cell::inline_bytes;

  Lane(Doorbell& peer, Presence& presence, OfferWords own_offers, OfferWords peers_offers)
      : peer_(&peer), presence_(&presence), own_offers_(own_offers), peers_offers_(peers_offers) {}

  // For a payload of at most `inline_bytes` or `max_payload()`. False if there is no ring or room.
  [[gnu::always_inline]] bool try_send(const Header& header, const Buffer& payload) {
    if (!writer_.try_write(header, payload)) return false;
    peer_->ring();
    return true;
  }
  size_t max_payload() const { return writer_.shape().max_payload(); }
  // Whether so many packets, with so many bytes among them, would all be taken now.
  bool has_room_for(size_t packets, size_t bytes) { return writer_.has_room_for(packets, bytes); }

  // Whether the peer's next packet will show in `peek`.
  bool can_receive() const { return reader_.is_open(); }
  // Looks for that packet up to `attempts` times. One of a kind that the caller does not know must
  // be left to the transport's poll.
  [[gnu::always_inline]] bool peek(Packet& packet, int attempts = 1) const {
    const Cell* cell = reader_.next(attempts);
    if (cell) packet = reader_.packet_in(*cell);
    return cell != nullptr;
  }
  bool has_packet() const { return can_receive() && reader_.next(); }
  void pop(const Packet& packet) {
    if (reader_.pop(packet.header.length)) [[unlikely]]
      peer_->ring();
  }

  // Hints. The peer has a processor; it is spinning in a wait, and so could share a copy.
  bool peer_is_running() const { return presence_->away.load(std::memory_order_relaxed) == 0; }
  bool peer_is_idle() const {
    // An offer often arrives before its sender has got from MPI_Isend to its wait.
    for (int looks = 0; presence_->idle.load(std::memory_order_relaxed) == 0; ++looks) {
      if (looks == 24) return false;
      relax_processor();
    }
    return true;
  }

  // It is outside the library, and has a thread that would share a copy.
  bool peer_has_helper() const {
    return presence_->work.load(std::memory_order_relaxed) >= Presence::unattended;
  }
  void summon_helper() { presence_->summon_helper(*peer_); }

  // Of one offer, at most one of these two succeeds. One that has no word is left to messages.
  bool try_cancel_offer(uint64_t ticket) {
    return OfferWords::covers(ticket) && own_offers_.try_settle(ticket);
  }
  bool try_take_offer(uint64_t ticket) {
    return !OfferWords::covers(ticket) || peers_offers_.try_settle(ticket);
  }

  // For the transport, which opens and closes the rings.
  RingReader& reader() { return reader_; }
  RingWriter& writer() { return writer_; }

 private:
  RingReader reader_;
  Doorbell* peer_;
  RingWriter writer_;
  Presence* presence_;
  OfferWords own_offers_;
  OfferWords peers_offers_;
};

}  // namespace plumb
