#pragma once

#include <cstring>

#include "device/core/error.hpp"
#include "device/message/envelope.hpp"
#include "device/transport/transport.hpp"

namespace plumb::protocol {

// The first six start a message, and carry its envelope. The others carry, in place of a context,
// one number: for a rendezvous, the ticket of the transfer that they are addressed to.
enum Kind : uint32_t {
  eager = 1,
  offer,           // of data that the receiver must ask for
  readable_offer,  // which it may also read for itself
  filled_offer,    // of a small synchronous message, whose data follows the offer
  pushed,          // an offer whose data follows unasked, in sequels
  starved_offer,   // of a small message, for want of credit
  ask_stream,
  ask_write,  // the sender is to copy a share straight into the receiver
  fragment,
  sequel,      // a fragment of the message that was last pushed
  invitation,  // to push messages of up to this many bytes
  written,
  write_failed,
  release,  // the receiver has read what it wants
  gone,     // the sender knows no such ticket
  cancel,
  cancelled,
  credit,
  flush,
  flushed,
};

struct Offer {
  uint64_t ticket;
  uint64_t bytes;
  RemoteBuffer source;
};

struct Ask {
  uint64_t reply_ticket;
  uint64_t offset;
  uint64_t bytes;
  uint64_t address;
};

inline Header header_for(Kind kind, const Envelope& envelope, size_t length) {
  return {kind, static_cast<uint32_t>(length), envelope.context, envelope.source, envelope.tag};
}
inline Header header_for(Kind kind, uint64_t number, size_t length = 0) {
  return {kind, static_cast<uint32_t>(length), {0, 0, number}};
}
inline Envelope envelope_of(const Header& header) {
  return {header.context, header.source, header.tag};
}
inline uint64_t number_of(const Header& header) { return header.context.serial; }

[[noreturn]] inline void refuse(const Packet& packet) {
  fail(Fault::protocol, "a peer sent an impossible packet, of kind {} and {} bytes",
       packet.header.kind, packet.header.length);
}

template <class Body>
Body body_of(const Packet& packet) {
  if (packet.header.length != sizeof(Body)) refuse(packet);
  Body body;
  std::memcpy(&body, packet.payload, sizeof body);
  return body;
}

// No setting makes a sender push more.
inline constexpr size_t longest_push = 512 << 10;

inline Offer offer_in(const Packet& packet) {
  if (packet.header.kind == pushed && body_of<Offer>(packet).bytes - 1 >= longest_push)
    refuse(packet);
  if (packet.header.kind != filled_offer) return body_of<Offer>(packet);
  Offer body{};
  if (packet.header.length >= sizeof body) std::memcpy(&body, packet.payload, sizeof body);
  if (packet.header.length < sizeof body || body.bytes != packet.header.length - sizeof body)
    refuse(packet);
  return body;
}

}  // namespace plumb::protocol
