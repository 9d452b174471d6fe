#include "device/transport/loopback/loopback.hpp"

#include <deque>

namespace plumb {
namespace {

class Loopback final : public Transport {
 public:
  Loopback(ProcessId self, Pool& pool, Doorbell& doorbell)
      : self_(self), pool_(pool), doorbell_(doorbell) {}

  std::string_view name() const override { return "loopback"; }
  bool reaches(ProcessId process) const override { return process == self_; }
  std::unique_ptr<Link> connect(ProcessId) override { return std::make_unique<SelfLink>(*this); }

  bool may_have_packets() const override { return queued_bytes_ != 0; }
  bool poll(PacketSink& sink) override {
    if (queued_bytes_ == 0) return false;
    for (size_t count = queue_.size(); count > 0; --count) {
      sink.receive(self_, front());
      pop();
    }
    return true;
  }

 private:
  static constexpr size_t capacity = 256 << 10;

  class SelfLink final : public Link, RemoteMemory {
   public:
    explicit SelfLink(Loopback& loopback) : loopback_(loopback) {
      max_payload_ = 32 << 10;
      is_remote_ = false;
      memory_ = this;
    }
    bool try_send(const Header& header, const Buffer& payload) override {
      return loopback_.push(header, payload);
    }
    bool is_empty_loop() const override { return loopback_.queued_bytes_ == 0; }
    bool read(std::span<const RemoteRange> from, std::byte* into) override {
      for (const RemoteRange& range : from)
        std::memmove(std::exchange(into, into + range.bytes),
                     reinterpret_cast<const void*>(range.address), range.bytes);
      return true;
    }

   private:
    Loopback& loopback_;
  };

  bool push(const Header& header, const Buffer& payload) {
    if (queued_bytes_ >= capacity) return false;
    Scratch copy(pool_, sizeof header + header.length);
    std::memcpy(copy.data(), &header, sizeof header);
    payload.pack(0, {copy.data() + sizeof header, header.length});
    queued_bytes_ += queue_.emplace_back(std::move(copy)).size();
    doorbell_.ring();
    return true;
  }

  Packet front() const {
    Packet packet{{}, queue_.front().data() + sizeof(Header)};
    std::memcpy(&packet.header, queue_.front().data(), sizeof(Header));
    return packet;
  }

  void pop() {
    queued_bytes_ -= queue_.front().size();
    queue_.pop_front();
  }

  ProcessId self_;
  Pool& pool_;
  Doorbell& doorbell_;
  std::deque<Scratch> queue_;
  size_t queued_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Transport> open_loopback(ProcessId self, Pool& pool, Doorbell& doorbell) {
  return std::make_unique<Loopback>(self, pool, doorbell);
}

}  // namespace plumb
