#pragma once

#include "device/message/copy_chooser.hpp"
#include "device/message/messenger.hpp"
#include "device/message/protocol.hpp"

namespace plumb {

// Messages whose data waits for the receive. The sender offers; the receiver then reads the data
// for itself, reads half while an idle sender writes the other half, or asks for it in fragments.
// Fragments always work, so any direct copy that fails falls back to them.
//
// Packets name transfers by ticket, never by context, so a geometry may go while they are in
// flight.
class Rendezvous {
 public:
  explicit Rendezvous(Messenger& messenger) : messenger_(messenger) {}

  // Each returns false if the link is full.
  bool offer(Send& send, bool starved);
  bool stream(Send& send);
  uint64_t fragments_sent() const { return fragments_sent_; }

  // A receive has matched an offer.
  void accept(Receive& receive, Connection& connection, const Packet& packet);
  void handle(Connection& connection, const Packet& packet);
  void read_finished(uint64_t ticket, bool succeeded);

  // Later packets for the transfer are ignored.
  void forget(Send& send);
  void forget(Receive& receive);
  // `heir` carries on with a stream that `receive` asked for, and gets what has come so far.
  void hand_over(Receive& receive, Receive& heir);
  bool has_transfers_on(const Connection& connection) const;
  // Ends every transfer on a connection that is about to close.
  void fail_all(Connection& connection);

 private:
  struct Seat {
    Transfer* transfer = nullptr;
    uint32_t generation = 1;
    uint32_t next_free = 0;
    bool sends = false;
  };

  void seat(Transfer& transfer, bool sends);
  void unseat(Transfer& transfer);
  Transfer* find(uint64_t ticket, bool sends) const;
  void handle_for_send(Send& send, const Packet& packet);
  void handle_for_receive(Receive& receive, const Packet& packet);
  bool offer_filled(Send& send);
  bool prefers_stream(Receive& receive, CopyChooser& chooser);
  void ask_for_stream(Receive& receive);
  void end_part(Receive& receive, bool succeeded);
  void reply(Transfer& transfer, protocol::Kind kind);
  template <class End>
  void finish(End& transfer);

  Messenger& messenger_;
  std::vector<Seat> seats_;
  uint32_t first_free_ = 0;  // counts from 1
  int open_offers_ = 0;
  uint64_t fragments_sent_ = 0;
  // For messages that go one way, and for exchanges.
  CopyChooser choosers_[2];
  // The one receive that is being timed for the chooser.
  uint64_t timed_ticket_ = 0;
  CopyChooser* timed_chooser_ = nullptr;
  int64_t timed_since_ = 0;
  CopyChooser::Way timed_way_ = CopyChooser::direct_copy;
};

}  // namespace plumb
