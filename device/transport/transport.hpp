#pragma once

#include <memory>

#include "device/bootstrap/directory.hpp"
#include "device/context/context_id.hpp"
#include "device/data/buffer.hpp"
#include "device/transport/remote_memory.hpp"

// This folder moves packets between processes. This header is the interface that each of its
// subfolders implements.
namespace plumb {

class Lane;

// Kinds from here up to 255 are a transport's own, and never reach a sink.
inline constexpr uint32_t first_transport_kind = 248;

// What precedes each packet's payload. A transport reads only `length`.
struct Header {
  uint32_t kind = 0;
  uint32_t length = 0;
  ContextId context;
  int32_t source = 0;
  int32_t tag = 0;
};
static_assert(sizeof(Header) == 32);

// Valid until the call that it was given to returns, or until Lane::pop.
struct Packet {
  Header header;
  const std::byte* payload = nullptr;
};

class PacketSink : public ReadObserver {
 public:
  // May send on any link. Throws Fault::protocol for a packet that makes no sense, and
  // std::bad_alloc; in that case the packet was not taken.
  virtual void receive(ProcessId from, const Packet& packet) = 0;
  // The last packet ended a wait, and no other is known of. A transport may then leave what follows
  // for a later poll, by when its receive may have been posted.
  bool has_enough() const { return has_enough_; }
  // The helper thread is the one that polls, while the application does anything at all.
  bool is_helper() const { return is_helper_; }

 protected:
  ~PacketSink() = default;
  bool has_enough_ = false;
  bool is_helper_ = false;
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

  // The peer is on another node, or in another job.
  bool is_remote() const { return is_remote_; }
  // It leads back to this process, and no packet is on its way.
  virtual bool is_empty_loop() const { return false; }

  // What else the transport offers for this peer, or null. Both ends agree.
  Lane* lane() const { return lane_; }
  RemoteMemory* memory() const { return memory_; }

 protected:
  size_t max_payload_ = 0;
  bool is_remote_ = true;
  Lane* lane_ = nullptr;
  RemoteMemory* memory_ = nullptr;
};

// Moves packets. All calls are made under the lock of its shard.
class Transport {
 public:
  virtual ~Transport() = default;

  // Such as "shm".
  virtual std::string_view name() const = 0;
  // For people: what it runs on, and each way in which that falls short of the best.
  struct Account {
    std::string means;
    std::vector<std::string> fallbacks;
  };
  virtual Account account() const { return {}; }
  virtual bool reaches(ProcessId process) const = 0;
  // Called once for a peer, when a packet first goes to it or comes from it; so also inside poll.
  // Links are destroyed before their transport.
  virtual std::unique_ptr<Link> connect(ProcessId process) = 0;

  // Hands over what has arrived, and returns whether anything happened. Throws Fault::unreachable,
  // naming the peer, when one is lost: that ends the job.
  virtual bool poll(PacketSink& sink) = 0;

  // False if it knows that a poll would find nothing, and that the next packet rings the doorbell.
  virtual bool may_have_packets() const { return true; }
  // The longest that a waiting rank may sleep without polling this transport.
  virtual int64_t longest_sleep_nanoseconds() const { return INT64_MAX; }

  // The longest that it may go without `keep_alive`, whatever the application does.
  virtual int64_t longest_neglect_nanoseconds() const { return INT64_MAX; }
  // Does what peers count on, such as heartbeats, and hands nothing over. It throws as `poll` does.
  virtual void keep_alive() {}

  // No packet is owed to this process any more. Returns once those that it sent are safely away, or
  // else false: it must then be kept alive until the launcher's fence has been passed.
  virtual bool shut_down() { return true; }
};

}  // namespace plumb
