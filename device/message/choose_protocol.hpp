#pragma once

#include "device/message/protocol.hpp"

namespace plumb {

// What a sender knows when a message is about to go.
struct SendFacts {
  size_t bytes = 0;
  bool is_contiguous = true;
  bool is_synchronous = false;
  bool has_credit = true;
  // The most that goes to this peer in one packet.
  size_t eager_limit = 0;
  // The peer is remote, or its lane has room for the whole message.
  bool may_push = false;
  // The most that is pushed where fragments are the better way anyhow.
  size_t push_limit = 0;
  // The most that the receiver has invited to be pushed.
  size_t invited_bytes = 0;
  // The receiver can read the sender's memory.
  bool can_be_read = false;
  // An answer from the receiver may take a time slice.
  bool shares_cores = false;
  // The peer is on this node, whose kernel copies quickly.
  bool quick_kernel_copies = true;

  bool is_readable() const { return can_be_read && is_contiguous; }
  // Otherwise the receiver's own copy may be faster, and only it can tell.
  bool needs_invitation() const { return is_readable() && !shares_cores && quick_kernel_copies; }
};

// The kind of packet that starts the message.
inline protocol::Kind choose_protocol(const SendFacts& send) {
  using namespace protocol;
  if (send.bytes <= send.eager_limit) {
    if (!send.is_synchronous) return send.has_credit ? eager : starved_offer;
    return send.has_credit && sizeof(Offer) + send.bytes <= send.eager_limit ? filled_offer : offer;
  }
  if (!send.is_synchronous && send.has_credit && send.may_push &&
      (send.bytes <= send.invited_bytes ||
       (send.bytes <= send.push_limit && !send.needs_invitation())))
    return pushed;
  return send.is_readable() ? readable_offer : offer;
}

}  // namespace plumb
