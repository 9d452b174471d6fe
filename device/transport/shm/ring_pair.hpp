#pragma once

#include "device/transport/doorbell.hpp"
#include "device/transport/shm/ring.hpp"

namespace plumb {

// The rings to and from one peer on this node. The message layer uses them with no call between.
class RingPair {
 public:
  // Setting the bit `knock` in `knocks` makes the peer look at the ring.
  RingPair(std::byte* out, std::byte* in, RingShape shape, Doorbell& peer,
           std::atomic<uint64_t>& knocks, uint64_t knock)
      : reader_(in, shape), peer_(&peer), knocks_(&knocks), knock_(knock), writer_(out, shape) {}

  [[gnu::always_inline]] bool try_send(const Header& header, const Buffer& payload) {
    if (!writer_.try_write(header, payload)) return false;
    if (writer_.control().watched.load(std::memory_order_relaxed) == 0) [[unlikely]]
      knocks_->fetch_or(knock_);
    peer_->ring();
    return true;
  }
  bool has_room_for(size_t packets, size_t bytes) { return writer_.has_room_for(packets, bytes); }

  bool peer_is_running() const { return peer_->away.load(std::memory_order_relaxed) == 0; }

  const RingReader& reader() const { return reader_; }
  void pop(uint32_t length) {
    if (reader_.pop(length)) [[unlikely]]
      peer_->ring();
  }

 private:
  RingReader reader_;
  Doorbell* peer_;
  std::atomic<uint64_t>* knocks_;
  uint64_t knock_;
  RingWriter writer_;
};

}  // namespace plumb
