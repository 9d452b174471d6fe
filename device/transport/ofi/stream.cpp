#include "device/transport/ofi/stream.hpp"

namespace plumb::ofi {

bool Stream::hold(const Frame& frame) {
  const uint32_t sequence = frame.header.sequence;
  const Packet& packet = frame.packet;
  if (sequence - next_in_ > window / cost(0) || held_.contains(sequence) ||
      held_cost_ + cost(packet.header.length) > window + cost(largest_payload))
    return false;
  held_.emplace(sequence,
                Held{packet.header, {packet.payload, packet.payload + packet.header.length}});
  held_cost_ += cost(packet.header.length);
  return true;
}

bool Stream::next_held(Packet& packet) const {
  const auto found = held_.find(next_in_);
  if (found == held_.end()) return false;
  packet = {found->second.header, found->second.payload.data()};
  return true;
}

void Stream::consume(size_t payload) {
  if (!held_.empty() && held_.erase(next_in_) != 0) held_cost_ -= cost(payload);
  ++next_in_;
  consumed_ += cost(payload);
}

}  // namespace plumb::ofi
