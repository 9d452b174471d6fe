#pragma once

#include <poll.h>

#include <list>
#include <map>

#include "device/core/ledger.hpp"
#include "device/transport/socket/listener.hpp"
#include "device/transport/socket/stream.hpp"
#include "device/transport/transport.hpp"

// This folder is the transport between jobs, over Unix and TCP sockets.
namespace plumb {

// Carries packets between jobs. Each stream goes one way, and is opened by its sender on first
// use, so two processes never race to connect, and either can let go without asking the other.
//
// A stream is a Greeting, and then packets: a Header and its payload. The sender says farewell
// before it closes, and the receiver writes one byte back; an end with neither means that the peer
// has died.
class SocketTransport final : public Transport {
 public:
  struct Greeting {
    uint64_t protocol = 0x31'6b6f'73'626d6c70;  // "plmbsok1"
    Token token;
    ProcessName sender{};
  };
  static constexpr uint32_t farewell_kind = 256;
  static constexpr size_t max_payload = 64 << 10;

  // `interface` is as for Listener.
  SocketTransport(const Directory& directory, Ledger& ledger, const std::string& interface);

  Listener& listener() { return listener_; }
  // Where a process of a job in the directory listens.
  void introduce(ProcessName name, const SocketAddress& address);
  // Opens the stream to a process now, so that its death is noticed though it never sends.
  void watch(ProcessName name);
  // Once the job's links have been destroyed. Whatever else it sends is dropped.
  void forget(uint32_t job);
  // False once this process will take no more messages.
  bool is_listening(ProcessName name) const;
  // Some packet has been taken, and not yet passed to the kernel.
  bool has_output() const;
  // While it minds them, every idle poll throws for as long as a dead peer's Job has an owner other
  // than the directory, so that no wait for it can hang.
  void mind_losses(bool mind) { minds_losses_ = mind; }
  // Tells peers that this process will post no more receives.
  void begin_leaving();

  std::string_view name() const override { return "socket"; }
  bool reaches(ProcessId process) const override;
  std::unique_ptr<Link> connect(ProcessId process) override;
  bool poll(PacketSink& sink) override;
  int64_t longest_sleep_nanoseconds() const override;
  bool shut_down() override;

 private:
  class PeerLink;
  struct Peer {
    SocketAddress address;
    // It has closed its stream to this process in good order.
    bool said_farewell = false;
    bool is_leaving = false;
    // When one of its streams failed, or 0.
    int64_t failed_at = 0;
    std::optional<Stream> out;
  };
  struct Incoming {
    Stream stream;
    std::optional<ProcessName> sender;
  };

  Peer* find_peer(ProcessName name);
  Stream& stream_to(Peer& peer);
  void let_go(Peer& peer);
  void note_failure(Peer& peer);
  bool is_idle() const { return peers_.empty() && incoming_.empty() && closing_.empty(); }

  bool poll_descriptors();
  void accept_incoming();
  static void warn_of_leaving(const Incoming& incoming);
  bool poll_outgoing(Peer& peer, bool readable);
  bool read_greeting(Incoming& incoming);
  bool read_packets(Incoming& incoming, PacketSink& sink);
  void throw_if_lost();

  const Directory& directory_;
  LedgerEntry<Resource::endpoint> entry_;
  Listener listener_;
  std::map<ProcessName, Peer> peers_;
  // Those with a stream, in no order.
  std::vector<Peer*> dialled_;
  std::list<Incoming> incoming_;
  // Streams to forgotten peers that still have output.
  std::list<Stream> closing_;
  // The streams of `dialled_`, then `incoming_`, then the listeners.
  std::vector<pollfd> events_;
  bool has_failures_ = false;
  bool minds_losses_ = true;
  bool leaving_ = false;
};

}  // namespace plumb
