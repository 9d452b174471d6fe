#include "device/message/messenger.hpp"

#include <algorithm>

#include "device/message/rendezvous.hpp"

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

// A packet of the protocol's own that found its link full.
class Messenger::QueuedPacket final : public Outgoing {
 public:
  QueuedPacket(const Header& header, const Buffer& payload) : header_(header) {
    payload.pack(0, {payload_, header.length});
  }
  bool push(Connection& connection) override {
    if (!connection.link->try_send(header_, {payload_, header_.length})) return false;
    delete this;
    return true;
  }
  void drop() override { delete this; }

 private:
  Header header_;
  std::byte payload_[sizeof(Ask)];
};

Messenger::Messenger(const Settings& settings, Pool& pool, Scheduler& scheduler,
                     Connections& connections)
    : pool_(pool),
      scheduler_(scheduler),
      connections_(connections),
      rendezvous_(std::make_unique<Rendezvous>(*this)),
      eager_limit_(settings.integer("PLUMB_EAGER_LIMIT")),
      credit_(settings.integer("PLUMB_CREDIT_BYTES")) {}

Messenger::~Messenger() = default;

void Messenger::start(Send& send, ProcessId to, const Envelope& envelope, const Buffer& data,
                      SendMode mode) {
  send.connection_ = &connections_[to];
  find_credit(*send.connection_);
  begin(send, data);
  send.is_attended_ = false;
  send.envelope_ = envelope;
  send.mode_ = mode;
  send.stage_ = Send::Stage::unsent;
  ++messages_sent_;
  enqueue(*send.connection_, send);
}

bool Send::push(Connection&) { return messenger_->push(*this); }

bool Messenger::push(Send& send) {
  if (send.stage_ == Send::Stage::streaming) return rendezvous_->stream(send);
  Connection& connection = *send.connection_;
  const bool standard = send.mode_ == SendMode::standard;
  const bool small = standard && fits_eagerly(connection, send.buffer_.bytes());
  if (!standard || !has_credit(connection)) return rendezvous_->offer(send, small);
  if (!send_whole(connection, send.envelope_, send.buffer_))
    return !small && rendezvous_->offer(send, false);
  send.unlink();
  rendezvous_->forget(send);
  complete(send);
  return true;
}

bool Messenger::find_credit(const Connection& connection) {
  if (has_credit(connection)) return true;
  if (poll() && doorbell_) doorbell_->ring();
  return has_credit(connection);
}

void Messenger::return_credit(Connection& connection) {
  send_packet(connection, header_for(credit, std::exchange(connection.owed, 0)), {});
}

bool Messenger::try_send_in_general(Connection& connection, Envelope envelope, Buffer data) {
  if (!find_credit(connection) || !connection.backlog.empty() ||
      !send_whole(connection, envelope, data))
    return false;
  ++messages_sent_;
  return true;
}

inline bool Messenger::send_whole(Connection& connection, const Envelope& envelope,
                                  const Buffer& data) {
  const bool sent = fits_eagerly(connection, data.bytes())
                        ? connection.link->try_send(header_for(eager, envelope, data.bytes()), data)
                        : rendezvous_->try_push(connection, envelope, data);
  if (sent) connection.charged += credit_for(data.bytes());
  return sent;
}

void Messenger::enqueue(Connection& connection, Outgoing& outgoing) {
  if (connection.backlog.empty() && outgoing.push(connection)) return;
  connection.backlog.push_back(outgoing);
  if (!connection.linked()) backlogged_.push_back(connection);
}

void Messenger::send_packet(Connection& connection, Header header, const Buffer& payload) {
  if (connection.backlog.empty() && connection.link->try_send(header, payload)) return;
  enqueue(connection, *new QueuedPacket(header, payload));
}

[[gnu::noinline]] bool Messenger::push_backlogs() {
  const uint64_t fragments = rendezvous_->fragments_sent();
  bool moved = false;
  for (Connection* next = backlogged_.first(); next;) {
    Connection& connection = *std::exchange(next, backlogged_.after(*next));
    while (!connection.backlog.empty() && connection.backlog.first()->push(connection))
      moved = true;
    if (connection.backlog.empty()) connection.unlink();
  }
  return moved || rendezvous_->fragments_sent() != fragments;
}

bool Messenger::poll() {
  bool moved = false;
  for (const std::unique_ptr<Transport>& transport : connections_.transports())
    moved |= transport->poll(*this);
  if (has_backlog()) moved |= push_backlogs();
  return moved;
}

// Takes the packet at the front of the ring if it brings credit, which ends no wait.
bool Messenger::take_credit(Connection& connection) {
  const RingReader& ring = connection.rings->reader();
  const Packet packet = ring.packet_in(*ring.next());
  if (packet.header.kind != credit) return false;
  handle(connection.process, packet);
  connection.rings->pop(packet.header.length);
  return true;
}

ClaimedMessage Messenger::claim(const Envelope& pattern) {
  Message* message = matcher_.find_message(pattern);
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
  partner_ = connection.rings;
  if (header.kind != eager) [[unlikely]] {
    rendezvous_->accept(receive, connection, packet);
    if (header.kind == pushed) repay(connection, offer_in(packet).bytes);
    return;
  }
  receive.buffer_.unpack(0, {packet.payload, std::min<size_t>(header.length, receive.capacity())});
  complete(receive);
  repay(connection, header.length);
}

void Messenger::deliver_parked(Receive& receive, Message& message) {
  const ClaimedMessage owner(&message, {this});
  if (!message.fetch) return deliver(receive, message.from, packet_of(message));
  rendezvous_->hand_over(message.fetch->receive, receive);
  if (message.kind == pushed) repay(connections_[message.from], message.bytes);
}

// Takes an offer's data into memory of its own, ahead of the receive.
void Messenger::fetch(Message& message) {
  message.fetch = new Fetch{Scratch(pool_, message.bytes), {}};
  Receive& receive = message.fetch->receive;
  begin(receive, {message.fetch->data.data(), message.bytes});
  receive.arrival_ = {message.envelope().source, message.envelope().tag, message.bytes};
  rendezvous_->accept(receive, connections_[message.from], packet_of(message));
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
  if (header.length != 0) std::memcpy(message->payload(), packet.payload, header.length);
  // Only the user's own messages can wait for a receive that waits for them in turn.
  if (header.kind == starved_offer &&
      (header.context.channel() != Channel::user || bytes > eager_limit_))
    message->kind = offer;
  if (message->kind == starved_offer) ++parked_starved_;
  if (header.kind == pushed) fetch(*message);
  matcher_.park(*message);
  static_cast<void>(message.release());
}

void Messenger::discard(Message& message) {
  if (message.linked()) matcher_.unpark(message);
  if (message.kind == starved_offer) --parked_starved_;
  const size_t bytes = sizeof(Message) + message.payload_bytes;
  delete message.fetch;
  message.~Message();
  pool_.release(&message, bytes);
}

void Messenger::receive(ProcessId from, const Packet& packet) {
  const Header& header = packet.header;
  is_sated_ = false;
  if (header.kind != eager) [[unlikely]] {
    if (header.kind < eager || header.kind > starved_offer) return handle(from, packet);
    offer_in(packet);  // refused, if at all, before a receive is taken
  }
  if (header.source < 0 || header.tag == any_tag) [[unlikely]]
    refuse(packet);
  Posted* posted = matcher_.find_receive(envelope_of(header));
  if (!posted) return park(from, packet);
  matcher_.withdraw(*posted);
  deliver(static_cast<Receive&>(*posted), from, packet);
}

void Messenger::handle(ProcessId from, const Packet& packet) {
  const uint32_t kind = packet.header.kind;
  Connection& connection = connections_[from];
  const uint64_t number = number_of(packet.header);
  switch (kind) {
    case credit:
      if (number > uint64_t{1} << 40) refuse(packet);
      connection.charged -= static_cast<int64_t>(number);
      return;
    case invitation:
      connection.pushes_invited = Rendezvous::pushes_per_invitation;
      connection.push_bytes_invited = number;
      return;
    case protocol::flush: return send_packet(connection, header_for(flushed, 0), {});
    case flushed:
      if (flushes_awaited_ == 0) refuse(packet);
      if (--flushes_awaited_ == 0) flushed_.set(scheduler_);
      return;
    case protocol::cancel:
      for (Message* message = matcher_.messages().first(); message;
           message = matcher_.messages().after(*message)) {
        if (message->from != from || message->kind == eager || message->fetch ||
            offer_in(packet_of(*message)).ticket != number)
          continue;
        send_packet(connection, header_for(cancelled, number), {});
        if (message->kind == filled_offer) repay(connection, message->payload_bytes);
        return discard(*message);
      }
      return;
    default:
      if (kind < eager || kind > flushed) refuse(packet);
      return rendezvous_->handle(connection, packet);
  }
}

void Messenger::read_finished(uint64_t token, bool succeeded) {
  rendezvous_->read_finished(token, succeeded);
}

void Messenger::cancel(Send& send) {
  if (!send.messenger_ || send.stage_ == Send::Stage::streaming) return;
  if (send.stage_ == Send::Stage::offered)
    return send_packet(*send.connection_, header_for(protocol::cancel, send.ticket_), {});
  send.abandon();
  send.outcome_ = Transfer::Outcome::cancelled;
  complete(send);
}

void Messenger::cancel(Receive& receive) {
  if (!receive.linked()) return;
  receive.abandon();
  receive.arrival_ = {};
  receive.outcome_ = Transfer::Outcome::cancelled;
  complete(receive);
}

void Send::abandon() {
  unlink();
  messenger_->rendezvous_->forget(*this);
}

void Send::drop() {
  abandon();
  outcome_ = Outcome::failed;
  messenger_->complete(*this);
}

void Receive::abandon() {
  if (linked()) messenger_->matcher_.withdraw(*this);
  messenger_->rendezvous_->forget(*this);
}

void Messenger::relieve_starved_senders() {
  // How much may yet be fetched from each sender in this round.
  std::vector<std::pair<ProcessId, int64_t>> allowances;
  for (Message* message = matcher_.messages().first(); message && parked_starved_ > 0;
       message = matcher_.messages().after(*message)) {
    if (message->kind != starved_offer) continue;
    auto allowance = std::find_if(allowances.begin(), allowances.end(),
                                  [&](const auto& known) { return known.first == message->from; });
    if (allowance == allowances.end())
      allowance = allowances.emplace(allowance, message->from, lend(connections_[message->from]));
    if (allowance->second <= 0) continue;
    allowance->second -= credit_for(message->bytes) + static_cast<int64_t>(sizeof(Fetch));
    message->kind = offer;
    --parked_starved_;
    fetch(*message);
  }
}

// A loan is paid off before any further credit goes back.
int64_t Messenger::lend(Connection& connection) {
  if (std::exchange(connection.owed_when_starved, connection.owed) != connection.owed) return 0;
  connection.owed_when_starved = connection.owed -= credit_;
  send_packet(connection, header_for(credit, credit_), {});
  return credit_;
}

Task Messenger::flush(std::vector<ProcessId> peers) {
  for (const ProcessId peer : peers) {
    send_packet(connections_[peer], header_for(protocol::flush, 0), {});
    ++flushes_awaited_;
    flushed_.clear();
  }
  if (!peers.empty()) co_await flushed_;
}

void Messenger::stop_direct_copies() { rendezvous_->stop_direct_copies(); }
bool Messenger::has_direct_copies() const { return rendezvous_->has_direct_copies(); }

void Messenger::shut_down() {
  for (const std::unique_ptr<Transport>& transport : connections_.transports())
    transport->shut_down(*this);
  partner_ = nullptr;
  drop_all();
}

void Messenger::drop_all() {
  while (Message* message = matcher_.messages().first()) discard(*message);
}

bool Messenger::is_busy_with(ProcessId peer) const {
  const Connection* connection = connections_.find(peer);
  return connection && (!connection->backlog.empty() || rendezvous_->has_transfers_on(*connection));
}

void Messenger::disconnect(ProcessId peer) {
  for (Message* next = matcher_.messages().first(); next;) {
    Message& message = *std::exchange(next, matcher_.messages().after(*next));
    if (message.from == peer) discard(message);
  }
  if (Connection* connection = connections_.find(peer)) rendezvous_->fail_all(*connection);
  connections_.close(peer);
}

}  // namespace plumb
