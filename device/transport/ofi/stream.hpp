#pragma once

#include <unordered_map>
#include <vector>

#include "device/transport/ofi/frame.hpp"

namespace plumb::ofi {

// The order and the flow of packets between this rank and one peer, in both directions.
//
// A sender may be `window` bytes ahead of what the receiver's messenger has taken. That bounds what
// a receiver holds for a peer, be it out of order or come while the application computes.
class Stream {
 public:
  static constexpr uint32_t window = 2 << 20;

  bool may_send() const { return sent_ - acknowledged_ < window; }
  // Fills in the next frame's sequence, and what has been consumed here.
  void stamp(FrameHeader& header) const {
    header.sequence = next_out_;
    header.consumed = consumed_;
  }
  void note_heartbeat_sent() { reported_ = consumed_; }
  void note_packet_sent(size_t payload) {
    ++next_out_;
    sent_ += cost(payload);
    reported_ = consumed_;
  }
  // Frames overtake each other, so an old count is no fault.
  void acknowledge(uint32_t consumed) {
    if (consumed - acknowledged_ <= sent_ - acknowledged_) acknowledged_ = consumed;
  }

  // Whether the packet can be handed over as it lies.
  bool is_next(const Frame& frame) const {
    return frame.header.sequence == next_in_ && held_.empty();
  }
  // Keeps a copy of the packet. False if no honest peer could have sent it.
  bool hold(const Frame& frame);
  // The next packet, if it is held. It is valid until `consume`.
  bool next_held(Packet& packet) const;
  // The next packet has been handed over.
  void consume(size_t payload);
  bool owes_acknowledgement() const { return consumed_ - reported_ >= window / 4; }

 private:
  struct Held {
    Header header;
    std::vector<std::byte> payload;
  };
  // About what a held packet takes.
  static uint32_t cost(size_t payload) { return static_cast<uint32_t>(payload) + 128; }

  uint32_t next_out_ = 0;
  uint32_t sent_ = 0;
  uint32_t acknowledged_ = 0;
  uint32_t next_in_ = 0;
  uint32_t consumed_ = 0;
  uint32_t reported_ = 0;
  uint32_t held_cost_ = 0;
  std::unordered_map<uint32_t, Held> held_;
};

}  // namespace plumb::ofi
