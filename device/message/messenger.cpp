#include "device/message/messenger.hpp"

#include <algorithm>
#include <cstdio>

namespace plumb {

using namespace protocol;

namespace {

Packet packet_of(Message& message) {
  return {header_for(static_cast<Kind>(message.kind), message.envelope(), message.payload_bytes),
          message.payload()};
}

}  // namespace

struct Fetch {
  Scratch data;
  Receive receive;
};

Messenger::Messenger(const Settings& settings, Pool& pool, Scheduler& scheduler,
                     Connections& connections, int rank)
    : pool_(pool),
      scheduler_(scheduler),
      connections_(connections),
      rendezvous_(settings, pool, scheduler, outbox_),
      eager_limit_(settings.integer("PLUMB_EAGER_LIMIT")),
      rank_(rank) {}

void Messenger::start(Send& send, ProcessId to, const Envelope& envelope, const Buffer& data,
                      SendMode mode) {
  send.connection_ = &connections_[to];
  find_credit(*send.connection_);
  begin(send, data);
  send.envelope_ = envelope;
  send.mode_ = mode;
  send.stage_ = Send::Stage::unsent;
  note_sent(*send.connection_, envelope);
  outbox_.send(*send.connection_, send);
}

bool Send::push(Connection&) { return messenger_->push(*this); }

SendFacts Messenger::facts_of(const Connection& connection, const Buffer& data,
                              SendMode mode) const {
  return {.bytes = data.bytes(),
          .is_contiguous = data.is_contiguous(),
          .is_synchronous = mode == SendMode::synchronous,
          .has_credit = connection.credit.is_available(),
          .eager_limit = std::min(eager_limit_on(connection), connection.link->max_payload()),
          .may_push = connection.lane || connection.link->is_remote(),
          .push_limit = rendezvous_.push_limit(),
          .invited_bytes = connection.pushes_invited != 0 ? connection.push_bytes_invited : 0,
          .can_be_read = connection.link->memory() != nullptr,
          .shares_cores = node().shares_cores,
          .quick_kernel_copies = connection.lane && node().quick_kernel_copies};
}

// Room is looked for last, since that reads a line of the receiver's.
inline Kind Messenger::choose(Connection& connection, const Buffer& data, SendMode mode) {
  SendFacts facts = facts_of(connection, data, mode);
  const Kind kind = choose_protocol(facts);
  if (kind != pushed || !connection.lane ||
      Rendezvous::has_room_to_push(*connection.lane, data.bytes()))
    return kind;
  facts.may_push = false;
  return choose_protocol(facts);
}

// For the kinds that end a send at once.
inline bool Messenger::send_whole(Connection& connection, Kind kind, const Envelope& envelope,
                                  const Buffer& data) {
  if (kind == pushed)
    Rendezvous::push(connection, envelope, data);
  else if (!connection.link->try_send(header_for(eager, envelope, data.bytes()), data))
    return false;
  connection.credit.spend(credit_for(data.bytes()));
  return true;
}

bool Messenger::push(Send& send) {
  if (send.stage_ >= Send::Stage::streaming) return rendezvous_.stream(send);
  Connection& connection = *send.connection_;
  const Kind kind = choose(connection, send.buffer_, send.mode_);
  if (kind != eager && kind != pushed) return rendezvous_.offer(send, kind);
  if (kind == pushed && !connection.lane) return rendezvous_.start_pushing(send);
  if (!send_whole(connection, kind, send.envelope_, send.buffer_)) return false;
  send.unlink();
  rendezvous_.forget(send);
  send.complete(scheduler_);
  return true;
}

bool Messenger::find_credit(const Connection& connection) {
  if (connection.credit.is_available()) return true;
  if (poll() && doorbell_) doorbell_->ring();
  return connection.credit.is_available();
}

// A message to this very process needs no packet if its receive is there, and none is before it.
inline bool Messenger::try_deliver_here(Connection& connection, const Envelope& envelope,
                                        const Buffer& data) {
  Posted* posted = matcher_.find_receive(envelope);
  if (!posted || !connection.backlog.empty() || !connection.link->is_empty_loop()) return false;
  auto& receive = static_cast<Receive&>(*posted);
  copy(data, receive.buffer_);
  matcher_.withdraw(receive);
  receive.arrival_ = {envelope.source, envelope.tag, data.bytes()};
  receive.complete(scheduler_);
  ++messages_sent_;
  if (doorbell_ && (doorbell_->is_armed_by_waiter() || !scheduler_.idle())) doorbell_->ring();
  return true;
}

bool Messenger::try_send_in_general(Connection& connection, Envelope envelope, Buffer data) {
  if (connection.process == ProcessId{rank_} && try_deliver_here(connection, envelope, data))
    return true;
  if (!find_credit(connection) || !connection.backlog.empty()) return false;
  const Kind kind = choose(connection, data, SendMode::standard);
  if ((kind != eager && (kind != pushed || !connection.lane)) ||
      !send_whole(connection, kind, envelope, data))
    return false;
  note_sent(connection, envelope);
  return true;
}

bool Messenger::poll() {
  bool moved = false;
  for (const std::unique_ptr<Transport>& transport : connections_.transports())
    moved |= transport->poll(*this);
  if (!has_backlog()) [[likely]]
    return moved;
  const uint64_t pieces = pieces_moved();
  return outbox_.push_backlogs() || moved || pieces_moved() != pieces;
}

static void summon(const Connection& connection) {
  if (connection.lane) connection.lane->summon_helper();
}

void Messenger::summon_partners() {
  outbox_.for_each_backlogged(summon);
  rendezvous_.for_each_partner(summon);
}

void Messenger::summon_all_peers() { connections_.for_each(summon); }

// False if the sender has cancelled it.
bool Messenger::take_offer(ProcessId from, const Packet& packet) {
  Connection& connection = connections_[from];
  if (packet.header.kind == pushed || !connection.lane ||
      connection.lane->try_take_offer(offer_in(packet).ticket))
    return true;
  confirm_cancel(connection, packet);
  return false;
}

void Messenger::confirm_cancel(Connection& connection, const Packet& offer) {
  outbox_.send(connection, header_for(cancelled, offer_in(offer).ticket));
  if (offer.header.kind == filled_offer) outbox_.repay(connection, offer.header.length);
}

Message* Messenger::settle_parked(Envelope pattern) {
  Message* message = nullptr;
  while ((message = matcher_.find_message(pattern)) && !message->is_settled) {
    message->is_settled = take_offer(message->from, packet_of(*message));
    if (message->is_settled) break;
    discard(*message);
  }
  return message;
}

// Takes the packet at the front of the lane if it brings credit, which ends no wait.
bool Messenger::take_credit(Connection& connection) {
  Packet packet;
  if (!connection.lane->peek(packet) || packet.header.kind != credit) return false;
  handle(connection.process, packet);
  connection.lane->pop(packet);
  return true;
}

ClaimedMessage Messenger::claim(const Envelope& pattern) {
  Message* message = find_parked(pattern);
  if (message) matcher_.unpark(*message);
  return ClaimedMessage(message, {this});
}

void Messenger::start(Receive& receive, ClaimedMessage message, const Buffer& into) {
  begin(receive, into);
  deliver_parked(receive, *message.release());
}

void ReleaseMessage::operator()(Message* message) const { messenger->discard(*message); }

[[gnu::always_inline]] inline void Messenger::deliver(Receive& receive, ProcessId from,
                                                      const Packet& packet) {
  const Header& header = packet.header;
  receive.arrival_ = {header.source, header.tag, header.length};
  Connection& connection = connections_[from];
  partner_ = connection.lane;
  if (header.kind != eager) [[unlikely]] {
    rendezvous_.accept(receive, connection, packet);
    if (header.kind == pushed) outbox_.repay(connection, offer_in(packet).bytes);
    return;
  }
  receive.buffer_.unpack_what_fits(packet.payload, header.length);
  receive.complete(scheduler_);
  outbox_.repay(connection, header.length);
}

void Messenger::deliver_parked(Receive& receive, Message& message) {
  const ClaimedMessage owner(&message, {this});
  if (!message.fetch) return deliver(receive, message.from, packet_of(message));
  rendezvous_.hand_over(message.fetch->receive, receive);
  if (message.kind == pushed) outbox_.repay(connections_[message.from], message.bytes);
}

// Takes an offer's data into memory of its own, ahead of the receive.
void Messenger::fetch(Message& message) {
  message.fetch = new Fetch{Scratch(pool_, message.bytes), {}};
  Receive& receive = message.fetch->receive;
  begin(receive, {message.fetch->data.data(), message.bytes});
  receive.arrival_ = {message.envelope().source, message.envelope().tag, message.bytes};
  rendezvous_.accept(receive, connections_[message.from], packet_of(message));
}

void Messenger::park(ProcessId from, const Packet& packet) {
  const Header& header = packet.header;
  const size_t bytes = header.kind == eager ? header.length : offer_in(packet).bytes;
  ClaimedMessage message(new (pool_.allocate(sizeof(Message) + header.length)) Message, {this});
  message->exact.key = envelope_of(header);
  message->from = from;
  message->kind = header.kind;
  message->payload_bytes = header.length;
  message->bytes = bytes;
  message->is_settled = header.kind == eager || header.kind == pushed;
  if (header.length != 0) std::memcpy(message->payload(), packet.payload, header.length);
  // Only the user's own messages can wait for a receive that waits for them in turn.
  if (header.kind == starved_offer &&
      (header.context.channel() != Channel::user || bytes > eager_limit_on(connections_[from])))
    message->kind = offer;
  if (message->kind == starved_offer) ++parked_starved_;
  if (header.kind == pushed) fetch(*message);
  if (header.kind == pushed && bytes > rendezvous_.push_limit())
    outbox_.send(connections_[from], header_for(invitation, 0));
  if (parked_offers_) index_offer(*message);
  matcher_.park(*message);
  static_cast<void>(message.release());
  if (parking_.is_awaited()) parking_.set(scheduler_);
}

void Messenger::discard(Message& message) {
  if (message.linked()) matcher_.unpark(message);
  if (message.kind == starved_offer) --parked_starved_;
  if (parked_offers_ && message.kind != eager)
    parked_offers_->erase({message.from, offer_in(packet_of(message)).ticket});
  const size_t bytes = sizeof(Message) + message.payload_bytes;
  delete message.fetch;
  message.~Message();
  pool_.release(&message, bytes);
}

[[gnu::always_inline]] inline void Messenger::match(ProcessId from, const Packet& packet) {
  const Header& header = packet.header;
  if (header.source < 0 || header.tag == any_tag) [[unlikely]]
    refuse(packet);
  Posted* posted = matcher_.find_receive(envelope_of(header));
  if (!posted) return park(from, packet);
  if (header.kind != eager && !take_offer(from, packet)) [[unlikely]]
    return;
  matcher_.withdraw(*posted);
  deliver(static_cast<Receive&>(*posted), from, packet);
}

void Messenger::receive(ProcessId from, const Packet& packet) {
  const Header& header = packet.header;
  const uint32_t signals = scheduler_.signals_set();
  if (header.kind < eager || header.kind > starved_offer) [[unlikely]] {
    handle(from, packet);
  } else {
    // An offer is refused, if at all, before a receive is taken.
    if (header.kind != eager) [[unlikely]]
      offer_in(packet);
    match(from, packet);
  }
  has_enough_ = scheduler_.signals_set() != signals && matcher_.receives().size() == 0;
}

void Messenger::handle(ProcessId from, const Packet& packet) {
  const uint32_t kind = packet.header.kind;
  Connection& connection = connections_[from];
  const uint64_t number = number_of(packet.header);
  switch (kind) {
    case credit:
      if (number > uint64_t{1} << 40) refuse(packet);
      return connection.credit.refund(static_cast<int64_t>(number));
    case invitation:
      connection.pushes_invited = Rendezvous::pushes_per_invitation;
      connection.push_bytes_invited = std::min<uint64_t>(number, longest_push);
      return;
    case protocol::flush: return outbox_.send(connection, header_for(flushed, 0));
    case flushed:
      if (flushes_awaited_ == 0) refuse(packet);
      if (--flushes_awaited_ == 0) flushed_.set(scheduler_);
      return;
    case protocol::cancel: return cancel_offer(connection, number);
    default:
      if (kind < eager || kind > flushed) refuse(packet);
      return rendezvous_.handle(connection, packet);
  }
}

void Messenger::index_offer(Message& message) {
  if (message.kind != eager && message.kind != pushed)
    parked_offers_->insert({{message.from, offer_in(packet_of(message)).ticket}, &message});
}

// An offer that has been matched, claimed or fetched is past cancelling.
void Messenger::cancel_offer(Connection& connection, uint64_t ticket) {
  if (!parked_offers_) {
    parked_offers_.emplace();
    for (Message* message = matcher_.messages().first(); message;
         message = matcher_.messages().after(*message))
      index_offer(*message);
  }
  const auto found = parked_offers_->find({connection.process, ticket});
  if (found == parked_offers_->end() || !found->second->linked() || found->second->fetch) return;
  confirm_cancel(connection, packet_of(*found->second));
  discard(*found->second);
}

void Messenger::read_finished(uint64_t token, bool succeeded) {
  rendezvous_.read_finished(token, succeeded);
}

void Messenger::cancel(Send& send) {
  if (!send.messenger_ || send.stage_ >= Send::Stage::streaming) return;
  if (send.stage_ == Send::Stage::offered) {
    Connection& connection = *send.connection_;
    outbox_.send(connection, header_for(protocol::cancel, send.ticket_));
    if (!connection.lane || !connection.lane->try_cancel_offer(send.ticket_)) return;
    rendezvous_.reserve_ticket(send);
  }
  send.abandon();
  send.outcome_ = Transfer::Outcome::cancelled;
  send.complete(scheduler_);
}

void Messenger::cancel(Receive& receive) {
  if (!receive.linked()) return;
  receive.abandon();
  receive.arrival_ = {};
  receive.outcome_ = Transfer::Outcome::cancelled;
  receive.complete(scheduler_);
}

void Send::abandon() {
  unlink();
  messenger_->rendezvous_.forget(*this);
}

void Send::drop() {
  abandon();
  outcome_ = Outcome::failed;
  complete(messenger_->scheduler_);
}

void Receive::abandon() {
  if (linked()) messenger_->matcher_.withdraw(*this);
  messenger_->rendezvous_.forget(*this);
}

void Messenger::relieve_starved_senders() {
  // How much may yet be fetched from each sender in this round.
  std::vector<std::pair<ProcessId, int64_t>> allowances;
  for (Message* next = matcher_.messages().first(); next && parked_starved_ > 0;) {
    Message* message = std::exchange(next, matcher_.messages().after(*next));
    if (message->kind != starved_offer) continue;
    auto allowance = std::find_if(allowances.begin(), allowances.end(),
                                  [&](const auto& known) { return known.first == message->from; });
    if (allowance == allowances.end())
      allowance = allowances.emplace(allowance, message->from, lend(connections_[message->from]));
    if (allowance->second <= 0) continue;
    if (!message->is_settled && !take_offer(message->from, packet_of(*message))) {
      discard(*message);
      continue;
    }
    message->is_settled = true;
    allowance->second -= credit_for(message->bytes) + static_cast<int64_t>(sizeof(Fetch));
    message->kind = offer;
    --parked_starved_;
    fetch(*message);
  }
}

int64_t Messenger::lend(Connection& connection) {
  constexpr int64_t remarkable_mebibytes = 256;
  const int64_t loan = connection.credit.lend();
  if (loan == 0) return 0;
  outbox_.send(connection, header_for(credit, loan));
  if (has_told_of_loans_) return loan;
  int64_t total = 0;
  for (const ProcessId peer : connections_.peers()) total += connections_[peer].credit.on_loan();
  has_told_of_loans_ = total >> 20 >= remarkable_mebibytes;
  if (has_told_of_loans_)
    std::fprintf(stderr,
                 "plumb: rank %d: senders have %d MiB of this rank's memory on loan, beyond "
                 "PLUMB_CREDIT_BYTES, for messages that it has not received; this grows until it "
                 "receives them or they wait for it\n",
                 rank_, static_cast<int>(total >> 20));
  return loan;
}

Task Messenger::flush(std::vector<ProcessId> peers) {
  for (const ProcessId peer : peers) {
    outbox_.send(connections_[peer], header_for(protocol::flush, 0));
    ++flushes_awaited_;
    flushed_.clear();
  }
  if (!peers.empty()) co_await flushed_;
}

bool Messenger::shut_down() {
  bool are_done = true;
  for (const std::unique_ptr<Transport>& transport : connections_.transports())
    are_done &= transport->shut_down();
  return are_done;
}

void Messenger::drop_all() {
  partner_ = nullptr;
  while (Message* message = matcher_.messages().first()) discard(*message);
}

bool Messenger::is_busy_with(ProcessId peer) const {
  const Connection* connection = connections_.find(peer);
  return connection && (!connection->backlog.empty() || rendezvous_.has_transfers_on(*connection));
}

void Messenger::disconnect(ProcessId peer) {
  for (Message* next = matcher_.messages().first(); next;) {
    Message& message = *std::exchange(next, matcher_.messages().after(*next));
    if (message.from == peer) discard(message);
  }
  if (Connection* connection = connections_.find(peer)) rendezvous_.fail_all(*connection);
  connections_.close(peer);
}

}  // namespace plumb
