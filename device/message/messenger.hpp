#pragma once

#include <map>
#include <optional>

#include "device/core/settings.hpp"
#include "device/core/task.hpp"
#include "device/message/choose_protocol.hpp"
#include "device/message/rendezvous.hpp"
#include "device/transport/lane.hpp"

// This folder turns packets into messages: matching, flow control, and the protocols by which data
// of any size moves.
namespace plumb {

// A message taken out of matching by a matched probe, to be given to one receive.
struct ReleaseMessage {
  Messenger* messenger = nullptr;
  void operator()(Message* message) const;
};
using ClaimedMessage = std::unique_ptr<Message, ReleaseMessage>;

enum class TakeResult : uint8_t {
  done,
  // Nothing is in the way, but it has not come.
  not_yet,
  // It must go through matching.
  refused,
};

// A `use` for Messenger::try_take that copies the message, cut to fit, and tells what came.
inline auto copying(const Buffer& into, Arrival& arrival) {
  return [&](const Arrival& came, const std::byte* bytes) {
    arrival = came;
    into.unpack_what_fits(bytes, came.bytes);
  };
}

// Sends and receives messages over any transport: matching, the eager protocol and flow control.
// Nothing here waits; Progress does that.
class Messenger final : PacketSink {
 public:
  Messenger(const Settings& settings, Pool& pool, Scheduler& scheduler, Connections& connections,
            int rank);

  // Sends a message at once, with no Send. False if it needs one.
  [[gnu::always_inline]] bool try_send(ProcessId to, const Envelope& envelope, const Buffer& data) {
    Connection& connection = connections_[to];
    const size_t bytes = data.bytes();
    if (bytes > Lane::inline_bytes || bytes > eager_limit_ || !connection.lane ||
        !connection.credit.is_available() || !connection.backlog.empty() ||
        !connection.lane->try_send(protocol::header_for(protocol::eager, envelope, bytes), data))
        [[unlikely]]
      return try_send_in_general(connection, envelope, data);
    connection.credit.spend(credit_for(bytes));
    note_sent(connection, envelope);
    return true;
  }
  void start(Send& send, ProcessId to, const Envelope& envelope, const Buffer& data,
             SendMode mode = SendMode::standard);

  // Receives a small message from a known peer with no Receive, if it is parked or is next in that
  // peer's lane, where it looks up to `attempts` times. `use(arrival, bytes)` gets the data where
  // it lies, and must not drop the lock.
  template <class Use>
  TakeResult try_take(ProcessId from, const Envelope& pattern, int attempts, Use use);
  void start(Receive& receive, Envelope pattern, Buffer into) {
    Message* parked = find_parked(pattern);
    begin(receive, into);
    if (parked) return deliver_parked(receive, *parked);
    receive.key = pattern;
    matcher_.post(receive);
  }

  const Message* probe(const Envelope& pattern) { return find_parked(pattern); }
  // Is set when a message next arrives that no receive takes.
  Signal& next_parking() {
    parking_.clear();
    return parking_;
  }
  ClaimedMessage claim(const Envelope& pattern);
  void start(Receive& receive, ClaimedMessage message, const Buffer& into);

  // The transfer still ends by setting `done`; `cancelled()` then tells whether this came in time.
  void cancel(Send& send);
  void cancel(Receive& receive);

  // Polls the transports and pushes waiting packets. True if anything moved.
  bool poll();
  bool has_backlog() const { return outbox_.has_backlog(); }
  // Something has been started, and will need polls to end.
  bool has_transfers() const {
    return matcher_.receives().size() != 0 || has_large_transfers() || has_backlog();
  }
  bool has_large_transfers() const { return rendezvous_.has_transfers(); }
  // Changes with each piece of a large message that is moved.
  uint64_t pieces_moved() const { return rendezvous_.pieces_moved(); }
  // Calls the helper threads of peers on the node that are outside MPI: of those with which this
  // rank has a transfer under way, or of all that it has talked to.
  void summon_partners();
  void summon_all_peers();
  void set_polled_by_helper(bool is_helper) { is_helper_ = is_helper; }
  // Gives senders that ran out of credit on the user channel some more. Programs that count on
  // buffering are wrong by the standard, but run on other libraries; this keeps them from hanging.
  // It is to be called at intervals, and passes over those received from since the last call.
  void relieve_starved_senders();
  bool has_starved_senders() const { return parked_starved_ != 0; }
  // A guess at whether waiting a moment will pay: the peer that was last looked for or heard from
  // is on this node, and has a processor.
  bool partner_is_running() const {
    return partner_ && partner_->can_receive() && partner_->peer_is_running();
  }
  bool partner_has_sent() const { return partner_ && partner_->has_packet(); }
  void set_node(const NodeFacts& facts) { rendezvous_.set_node(facts); }
  const NodeFacts& node() const { return rendezvous_.node(); }
  void observe_matches(Observer* observer) { rendezvous_.observe(observer); }
  // To wake this process's other threads.
  void use_doorbell(Doorbell& doorbell) { doorbell_ = &doorbell; }

  // Ends when all that was sent to these peers has reached them.
  Task flush(std::vector<ProcessId> peers);
  // A packet for this peer waits for room, or a large message to or from it has not finished.
  bool is_busy_with(ProcessId peer) const;
  // From now on this rank's receives ask for fragments, which either end may abandon at any time.
  void stop_direct_copies() { rendezvous_.stop_direct_copies(); }
  // A receive here is reading its sender's memory, or being written by its sender.
  bool has_direct_copies() const { return rendezvous_.has_direct_copies(); }
  // See Transport::shut_down.
  bool shut_down();
  // Frees what is still parked.
  void drop_all();
  // Closes a connection, from outside a poll. What is parked from the peer is dropped, and
  // transfers that are under way with it fail.
  void disconnect(ProcessId peer);

  const Matcher& matcher() const { return matcher_; }
  Connections& connections() { return connections_; }
  Pool& pool() { return pool_; }
  Scheduler& scheduler() { return scheduler_; }
  // Messages started here, for cost models and tests.
  uint64_t messages_sent() const { return messages_sent_; }

 private:
  friend class Send;
  friend class Receive;
  friend struct ReleaseMessage;

  void receive(ProcessId from, const Packet& packet) override;
  void read_finished(uint64_t token, bool succeeded) override;

  Message* find_parked(const Envelope& pattern) {
    Message* message = matcher_.find_message(pattern);
    return message && !message->is_settled ? settle_parked(pattern) : message;
  }
  [[gnu::noinline]] Message* settle_parked(Envelope pattern);
  [[gnu::noinline]] bool take_offer(ProcessId from, const Packet& packet);
  void confirm_cancel(Connection& connection, const Packet& offer);

  void note_sent(Connection& connection, const Envelope& envelope) {
    ++messages_sent_;
    connection.needs_flush |= envelope.context.channel() != Channel::collective;
  }
  // A rank that only sends never polls, and would not see the credit that has come back.
  bool find_credit(const Connection& connection);
  // By value, so that the callers' own stay in registers.
  [[gnu::noinline]] bool try_send_in_general(Connection& connection, Envelope envelope,
                                             Buffer data);
  bool try_deliver_here(Connection& connection, const Envelope& envelope, const Buffer& data);
  // Between nodes each further packet costs a system call or more.
  size_t eager_limit_on(const Connection& connection) const {
    return connection.link->is_remote() ? 4 * eager_limit_ : eager_limit_;
  }
  SendFacts facts_of(const Connection& connection, const Buffer& data, SendMode mode) const;
  protocol::Kind choose(Connection& connection, const Buffer& data, SendMode mode);
  bool send_whole(Connection& connection, protocol::Kind kind, const Envelope& envelope,
                  const Buffer& data);
  bool push(Send& send);

  [[gnu::noinline]] void handle(ProcessId from, const Packet& packet);
  [[gnu::noinline]] void park(ProcessId from, const Packet& packet);
  [[gnu::noinline]] bool take_credit(Connection& connection);
  void cancel_offer(Connection& connection, uint64_t ticket);
  void index_offer(Message& message);
  void match(ProcessId from, const Packet& packet);
  void fetch(Message& message);
  void deliver(Receive& receive, ProcessId from, const Packet& packet);
  [[gnu::noinline]] void deliver_parked(Receive& receive, Message& message);
  [[gnu::noinline]] void discard(Message& message);
  int64_t lend(Connection& connection);
  void begin(Transfer& transfer, const Buffer& buffer) {
    transfer.done.clear();
    transfer.messenger_ = this;
    transfer.buffer_ = buffer;
    transfer.outcome_ = Transfer::Outcome::delivered;
  }

  Pool& pool_;
  Scheduler& scheduler_;
  Connections& connections_;
  Matcher matcher_;
  Outbox outbox_;
  Rendezvous rendezvous_;
  size_t eager_limit_;
  uint64_t messages_sent_ = 0;
  Doorbell* doorbell_ = nullptr;
  const Lane* partner_ = nullptr;
  // Parked offers by sender and ticket; kept only once a sender has cancelled one.
  std::optional<std::map<std::pair<ProcessId, uint64_t>, Message*>> parked_offers_;
  int rank_;
  bool has_told_of_loans_ = false;
  size_t parked_starved_ = 0;
  size_t flushes_awaited_ = 0;
  Signal flushed_;
  Signal parking_;
};

// What can be done before the packet arrives is done first, since that time is free.
template <class Use>
TakeResult Messenger::try_take(ProcessId from, const Envelope& pattern, int attempts, Use use) {
  Connection& connection = connections_[from];
  Lane* lane = connection.lane;
  partner_ = lane;
  Message* parked = matcher_.find_message(pattern);
  Packet packet;
  Arrival arrival;
  if (parked) [[unlikely]] {
    if (parked->kind != protocol::eager) return TakeResult::refused;
    arrival = {parked->envelope().source, parked->envelope().tag, parked->bytes};
    packet.payload = parked->payload();
  } else {
    if (!lane || !lane->can_receive() || matcher_.may_be_claimed(pattern))
      return TakeResult::refused;
    if (!lane->peek(packet, attempts)) return TakeResult::not_yet;
    const Header& header = packet.header;
    if (header.kind != protocol::eager) [[unlikely]]
      return take_credit(connection) ? TakeResult::not_yet : TakeResult::refused;
    if (header.context != pattern.context || header.source != pattern.source ||
        (header.tag != pattern.tag && pattern.tag != any_tag))
      return TakeResult::refused;
    arrival = {pattern.source, header.tag, header.length};
  }
  use(arrival, packet.payload);
  if (parked) [[unlikely]]
    discard(*parked);
  else
    lane->pop(packet);
  outbox_.repay(connection, arrival.bytes);
  return TakeResult::done;
}

}  // namespace plumb
