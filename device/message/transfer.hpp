#pragma once

#include "device/connection/connection.hpp"
#include "device/core/scheduler.hpp"
#include "device/message/matcher.hpp"

namespace plumb {

class Messenger;

// A message in flight, as one end sees it. It must stay where it is until `done` is set, and may
// then be started again. Destroying it earlier abandons the message.
class Transfer {
 public:
  Signal done;
  // That of its latest start. Its owner may keep one here for the next.
  Buffer& buffer() { return buffer_; }
  bool cancelled() const { return outcome_ == Outcome::cancelled; }
  // The other end gave up, or its connection closed.
  bool failed() const { return outcome_ == Outcome::failed; }

 protected:
  friend class Messenger;
  friend class Rendezvous;
  enum class Outcome : uint8_t { delivered, cancelled, failed };
  void complete(Scheduler& scheduler) {
    messenger_ = nullptr;
    done.set(scheduler);
  }

  Messenger* messenger_ = nullptr;  // while in flight
  Connection* connection_ = nullptr;
  Buffer buffer_;
  // The names by which the two ends of a rendezvous address their packets.
  uint64_t ticket_ = 0;
  // These three are set when a rendezvous begins. The last two count bytes.
  uint64_t peer_ticket_;
  size_t moved_;
  size_t wanted_;
  Outcome outcome_ = Outcome::delivered;
};

enum class SendMode : uint8_t {
  standard,
  // Completes only once a receive has matched.
  synchronous,
};

class Send final : public Transfer, Outgoing {
 public:
  ~Send() {
    if (messenger_) abandon();
  }

 private:
  friend class Messenger;
  friend class Rendezvous;
  friend class List<Outgoing, Outgoing>;
  enum class Stage : uint8_t { unsent, offered, streaming, pushing };
  bool push(Connection& connection) override;
  void drop() override;
  void abandon();

  Envelope envelope_;
  RemoteBuffer exposed_;
  SendMode mode_ = SendMode::standard;
  Stage stage_ = Stage::unsent;
  bool is_exposed_ = false;
  // Its share of a copy failed, so the receiver will ask for a stream.
  bool write_failed_ = false;
};

class Receive final : public Transfer, Posted {
 public:
  ~Receive() {
    if (messenger_) abandon();
  }

  const Arrival& arrival() const { return arrival_; }
  bool truncated() const { return arrival_.bytes > buffer_.bytes(); }
  size_t capacity() const { return buffer_.bytes(); }

 private:
  friend class Messenger;
  friend class Rendezvous;
  void abandon();

  Arrival arrival_;
  // Parts of a direct copy that have yet to end: this end's read, and the sender's write.
  uint8_t parts_left_ = 0;
  bool part_failed_ = false;
};

}  // namespace plumb
