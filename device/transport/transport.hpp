#pragma once

#include <memory>

#include "device/bootstrap/directory.hpp"
#include "device/context/context_id.hpp"
#include "device/data/buffer.hpp"

namespace plumb {

class RingPair;

// What precedes each packet's payload. A transport reads only `length`.
struct Header {
  uint32_t kind = 0;  // at most 255
  uint32_t length = 0;
  ContextId context;
  int32_t source = 0;
  int32_t tag = 0;
};
static_assert(sizeof(Header) == 32);

// Valid until the call that it was given to returns, or until Link::pop.
struct Packet {
  Header header;
  const std::byte* payload = nullptr;
};

// Memory that its owner has opened to one peer. It is sent as bytes.
struct RemoteBuffer {
  uint64_t address = 0;
  uint64_t key = 0;
};

class PacketSink {
 public:
  // May send on any link. Throws Fault::protocol for a packet that makes no sense, and
  // std::bad_alloc; in that case the packet was not taken.
  virtual void receive(ProcessId from, const Packet& packet) = 0;
  // The read that was started with `token` has ended.
  virtual void read_finished(uint64_t token, bool succeeded) = 0;
  // The last packet ended a wait, and no other is known of. A transport may then leave what follows
  // for a later poll, by when its receive may have been posted.
  bool is_sated() const { return is_sated_; }

 protected:
  ~PacketSink() = default;
  bool is_sated_ = false;
};

// The way to one peer. Packets arrive exactly once, in the order sent.
class Link {
 public:
  virtual ~Link() = default;

  // Takes a copy of the packet, or returns false if there is no room until a later poll.
  // `header.length` is `payload.bytes()`, at most max_payload().
  virtual bool try_send(const Header& header, const Buffer& payload) = 0;
  // At least 256.
  size_t max_payload() const { return max_payload_; }

  // For a peer on this node, the rings that `try_send` and polls use; else null.
  RingPair* rings() const { return rings_; }

  // Whether large contiguous messages move by `read` instead of in packets. Both ends agree.
  bool can_read() const { return can_read_; }
  // Opens memory to this peer's reads until `withdraw`. False if it cannot be opened.
  virtual bool expose(const void* data, size_t /*bytes*/, RemoteBuffer& exposed) {
    exposed = {reinterpret_cast<uint64_t>(data), 0};
    return true;
  }
  virtual void withdraw(const RemoteBuffer& /*exposed*/) {}
  // Reads the start of `from`. Ends with `sink.read_finished`, before it returns or in a poll.
  virtual void read(const RemoteBuffer& /*from*/, void* /*into*/, size_t /*bytes*/,
                    PacketSink& sink, uint64_t token) {
    sink.read_finished(token, false);
  }

  // True if the peer is on this node and idle in a wait, so that it could share a copy by `write`.
  virtual bool peer_can_help() const { return false; }
  // The node has more ranks than processors, so an answer may take a time slice.
  virtual bool shares_processors() const { return false; }
  virtual bool write(uint64_t /*address*/, const void* /*from*/, size_t /*bytes*/) { return false; }

  // The peer's process number if this process may copy to and from its memory, else 0.
  virtual int32_t copyable_process() const { return 0; }

 protected:
  RingPair* rings_ = nullptr;
  size_t max_payload_ = 0;
  bool can_read_ = false;
};

// Moves packets. All calls but `sleep` and `wake` are made under the device's lock.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual bool reaches(ProcessId process) const = 0;
  // Called once for a peer, when a packet first goes to it or comes from it; so also inside poll.
  // Links are destroyed before their transport.
  virtual std::unique_ptr<Link> connect(ProcessId process) = 0;

  // Hands over what has arrived, and returns whether anything happened. Throws Fault::unreachable,
  // naming the peer, when one is lost: that ends the job.
  virtual bool poll(PacketSink& sink) = 0;

  // The longest that a waiting rank may sleep without polling this transport.
  virtual int64_t longest_sleep_nanoseconds() const { return INT64_MAX; }

  // No packet is owed to this process any more. Returns once those that it sent are safely away.
  virtual void shut_down(PacketSink& /*sink*/) {}
};

}  // namespace plumb
