#pragma once

#include "device/core/chooser.hpp"
#include "device/core/pool.hpp"
#include "device/core/settings.hpp"
#include "device/message/observer.hpp"
#include "device/message/outbox.hpp"
#include "device/message/protocol.hpp"
#include "device/message/transfer.hpp"
#include "device/platform/placement.hpp"

namespace plumb {

// Messages whose data waits for the receive. The sender offers; the receiver then reads the data
// for itself, reads half while an idle sender writes the other half, or asks for it in fragments.
// Fragments always work, so any direct copy that fails falls back to them.
//
// Where fragments are known to be the better way, a message that fits in the lane, or a middling
// one for another node, is pushed: its fragments follow the offer unasked, and the send is over at
// once. If its receive is not there by then it costs a third copy, so a long one is pushed only by
// the receiver's invitation.
//
// Packets name transfers by ticket, never by context, so a geometry may go while they are in
// flight.
class Rendezvous final : public ReadObserver, Work {
 public:
  Rendezvous(const Settings& settings, Pool& pool, Scheduler& scheduler, Outbox& outbox)
      : pool_(pool),
        scheduler_(scheduler),
        outbox_(outbox),
        push_limit_(8 * settings.integer("PLUMB_EAGER_LIMIT")) {}

  void observe(Observer* observer) { observer_ = observer; }
  void set_node(const NodeFacts& facts) { node_ = facts; }
  const NodeFacts& node() const { return node_; }

  // An invitation runs out, so that the receiver goes on comparing the ways.
  static constexpr int pushes_per_invitation = 64;
  // For a message that has none.
  size_t push_limit() const { return push_limit_; }
  static bool has_room_to_push(Lane& lane, size_t bytes);
  static void push(Connection& connection, const Envelope& envelope, const Buffer& data);

  // Each returns false if it must be called again.
  bool offer(Send& send, protocol::Kind kind);
  bool start_pushing(Send& send);
  bool stream(Send& send);
  uint64_t pieces_moved() const { return pieces_moved_; }

  // A receive has matched an offer.
  void accept(Receive& receive, Connection& connection, const Packet& packet);
  void handle(Connection& connection, const Packet& packet);
  void read_finished(uint64_t ticket, bool succeeded) override;

  // Later packets for the transfer are ignored.
  void forget(Send& send);
  void forget(Receive& receive);
  // The send has been cancelled behind its receiver's back. Its ticket is given to no other until
  // the receiver has heard of that.
  void reserve_ticket(Send& send);
  // `heir` carries on with a stream that `receive` asked for, and gets what has come so far.
  void hand_over(Receive& receive, Receive& heir);
  bool has_transfers() const { return open_offers_ != 0 || open_receives_ != 0; }
  template <class Visit>
  void for_each_partner(Visit visit) const {
    for (size_t index = 0; has_transfers() && index < tickets_.size(); ++index)
      if (tickets_[index].transfer) visit(*tickets_[index].transfer->connection_);
  }
  bool has_transfers_on(const Connection& connection) const;
  void stop_direct_copies() { copies_directly_ = false; }
  bool has_direct_copies() const;
  // Ends every transfer on a connection that is about to close.
  void fail_all(Connection& connection);

 private:
  // A ticket is the index of one of these, below its generation.
  struct TicketEntry {
    Transfer* transfer = nullptr;
    uint32_t generation = 1;
    uint32_t next_free = 0;
    bool sends = false;
    bool is_reserved = false;
  };

  void issue_ticket(Transfer& transfer, bool sends);
  void return_ticket(Transfer& transfer);
  void free_entry(uint32_t index);
  Transfer* find(uint64_t ticket, bool sends) const;
  void handle_for_send(Send& send, const Packet& packet);
  void handle_for_receive(Receive& receive, const Packet& packet);
  bool offer_filled(Send& send);
  bool finds_help(Connection& connection, size_t bytes) const;
  bool prefers_stream(Receive& receive, const RemoteBuffer& source, bool exchanging);
  float handicap_of(uint32_t method) const;
  Chooser<2>::Turn choose_timed(Receive& receive, bool exchanging);
  void start_read(Receive& receive, const RemoteBuffer& source, size_t bytes);
  // Reads one piece of the oldest long read.
  void run() override;
  ThreadRule thread_rule() const override { return {.stays_in_shard = true}; }
  void ask_for_stream(Receive& receive);
  void end_part(Receive& receive, bool succeeded);
  void reply(Transfer& transfer, protocol::Kind kind);
  template <class End>
  void finish(End& transfer);

  Pool& pool_;
  Scheduler& scheduler_;
  Outbox& outbox_;
  size_t push_limit_;
  Observer* observer_ = nullptr;
  NodeFacts node_;
  std::vector<TicketEntry> tickets_;
  uint32_t first_free_ = 0;  // counts from 1
  int open_offers_ = 0;
  int open_receives_ = 0;
  bool copies_directly_ = true;
  struct LongRead {
    uint64_t ticket;
    RemoteRange from;
    std::byte* into;
  };
  std::vector<LongRead> long_reads_;
  size_t long_reads_ended_ = 0;
  uint64_t pieces_moved_ = 0;
  // The kernel's copies, or else fragments. Which is faster differs by a factor of two, in either
  // direction, between processors. For messages that go one way and for exchanges, by powers of
  // two from 16 KiB to 64 MiB.
  std::array<std::array<Chooser<2>, 13>, 2> choosers_;
  // The one receive that is being timed for a chooser.
  uint64_t timed_ticket_ = 0;
  Chooser<2>* timed_chooser_ = nullptr;
  Chooser<2>::Turn timed_turn_{};
  int64_t timed_since_ = 0;
};

}  // namespace plumb
