#include "device/message/rendezvous.hpp"

#include <algorithm>

#include "device/platform/clock.hpp"
#include "device/platform/processor.hpp"
#include "device/transport/lane.hpp"

namespace plumb {

using namespace protocol;

// Below this, a second system call and its packets cost more than half a copy saves.
constexpr size_t least_shared_copy = 16 << 10;
constexpr size_t least_copy_by_helper = 1 << 20;
constexpr size_t widest_fragment = 32 << 10;
constexpr size_t least_long_read = 32 << 10;
constexpr uint64_t longest_read_piece = 2 << 20;

enum TransferMethod : uint32_t { by_kernel, by_fragments };

// Several fragments even for a modest message, so that packing overlaps unpacking. The best size
// grows as the root of the message's.
static size_t fragment_bytes(size_t max_payload, size_t bytes) {
  return std::min<size_t>(max_payload, bytes <= 32 << 10    ? 8 << 10
                                       : bytes <= 256 << 10 ? 16 << 10
                                                            : widest_fragment);
}

void Rendezvous::issue_ticket(Transfer& transfer, bool sends) {
  if (first_free_ == 0) {
    tickets_.emplace_back();
    first_free_ = static_cast<uint32_t>(tickets_.size());
  }
  const uint32_t index = first_free_ - 1;
  TicketEntry& entry = tickets_[index];
  first_free_ = entry.next_free;
  entry.transfer = &transfer;
  entry.sends = sends;
  ++(sends ? open_offers_ : open_receives_);
  transfer.ticket_ = uint64_t{entry.generation} << 32 | index;
}

void Rendezvous::return_ticket(Transfer& transfer) {
  const auto index = static_cast<uint32_t>(std::exchange(transfer.ticket_, 0));
  --(tickets_[index].sends ? open_offers_ : open_receives_);
  free_entry(index);
}

void Rendezvous::free_entry(uint32_t index) {
  tickets_[index] = {nullptr, std::max(tickets_[index].generation + 1, 1U), first_free_};
  first_free_ = index + 1;
}

void Rendezvous::reserve_ticket(Send& send) {
  TicketEntry& entry = tickets_[static_cast<uint32_t>(std::exchange(send.ticket_, 0))];
  entry.transfer = nullptr;
  entry.is_reserved = true;
  --open_offers_;
}

Transfer* Rendezvous::find(uint64_t ticket, bool sends) const {
  const auto index = static_cast<uint32_t>(ticket);
  if (index >= tickets_.size()) return nullptr;
  const TicketEntry& entry = tickets_[index];
  return entry.generation == ticket >> 32 && entry.sends == sends ? entry.transfer : nullptr;
}

void Rendezvous::forget(Send& send) {
  if (std::exchange(send.is_exposed_, false))
    send.connection_->link->memory()->withdraw(send.exposed_);
  if (send.ticket_ != 0) return_ticket(send);
}

void Rendezvous::forget(Receive& receive) {
  if (receive.ticket_ == 0) return;
  if (receive.ticket_ == timed_ticket_)
    timed_chooser_->learn(timed_turn_, receive.wanted_, now_nanoseconds() - timed_since_,
                          handicap_of(timed_turn_.method));
  return_ticket(receive);
}

template <class End>
void Rendezvous::finish(End& transfer) {
  forget(transfer);
  transfer.complete(scheduler_);
}

bool Rendezvous::has_transfers_on(const Connection& connection) const {
  return std::any_of(tickets_.begin(), tickets_.end(), [&](const TicketEntry& entry) {
    return entry.transfer && entry.transfer->connection_ == &connection;
  });
}

bool Rendezvous::has_direct_copies() const {
  return std::any_of(tickets_.begin(), tickets_.end(), [](const TicketEntry& entry) {
    return entry.transfer && !entry.sends &&
           static_cast<Receive*>(entry.transfer)->parts_left_ != 0;
  });
}

void Rendezvous::fail_all(Connection& connection) {
  while (Outgoing* outgoing = connection.backlog.pop_front()) outgoing->drop();
  for (const TicketEntry& entry : tickets_) {
    if (!entry.transfer || entry.transfer->connection_ != &connection) continue;
    entry.transfer->outcome_ = Transfer::Outcome::failed;
    if (entry.sends)
      finish(static_cast<Send&>(*entry.transfer));
    else
      finish(static_cast<Receive&>(*entry.transfer));
  }
}

void Rendezvous::reply(Transfer& transfer, Kind kind) {
  outbox_.send(*transfer.connection_, header_for(kind, transfer.peer_ticket_));
}

bool Rendezvous::has_room_to_push(Lane& lane, size_t bytes) {
  return lane.max_payload() != 0 &&
         lane.has_room_for(bytes / fragment_bytes(lane.max_payload(), bytes) + 2, bytes);
}

void Rendezvous::push(Connection& connection, const Envelope& envelope, const Buffer& data) {
  Lane& lane = *connection.lane;
  const size_t piece = fragment_bytes(lane.max_payload(), data.bytes());
  if (connection.pushes_invited != 0) --connection.pushes_invited;
  const Offer body{0, data.bytes()};
  lane.try_send(header_for(pushed, envelope, sizeof body), Buffer::of(body));
  for (size_t offset = 0; offset < data.bytes(); offset += piece) {
    const Buffer part = data.slice(offset, std::min(piece, data.bytes() - offset));
    lane.try_send(header_for(sequel, 0, part.bytes()), part);
  }
}

bool Rendezvous::offer(Send& send, Kind kind) {
  Link& link = *send.connection_->link;
  const Buffer& data = send.buffer_;
  if (send.ticket_ == 0) {
    issue_ticket(send, true);
    send.write_failed_ = false;
    send.exposed_ = {};
    send.is_exposed_ =
        kind == readable_offer && link.memory()->expose(data.data(), data.bytes(), send.exposed_);
  }
  if (kind == filled_offer) return offer_filled(send);
  if (kind == readable_offer && !send.is_exposed_) kind = protocol::offer;
  const Offer body{send.ticket_, data.bytes(), send.exposed_};
  if (!link.try_send(header_for(kind, send.envelope_, sizeof body), Buffer::of(body))) return false;
  send.stage_ = Send::Stage::offered;
  send.unlink();
  return true;
}

// Its receive then ends as soon as it matches, whatever the sender is doing.
bool Rendezvous::offer_filled(Send& send) {
  const Offer body{send.ticket_, send.buffer_.bytes()};
  const Scratch payload(pool_, sizeof body + body.bytes);
  std::memcpy(payload.data(), &body, sizeof body);
  send.buffer_.pack(0, {payload.data() + sizeof body, body.bytes});
  Connection& connection = *send.connection_;
  if (!connection.link->try_send(header_for(filled_offer, send.envelope_, payload.size()),
                                 {payload.data(), payload.size()}))
    return false;
  connection.credit.spend(credit_for(payload.size()));
  send.stage_ = Send::Stage::offered;
  send.unlink();
  return true;
}

// The send stays first in its connection's backlog, so no other message comes between its sequels.
bool Rendezvous::start_pushing(Send& send) {
  Connection& connection = *send.connection_;
  const Offer body{0, send.buffer_.bytes()};
  if (!connection.link->try_send(header_for(pushed, send.envelope_, sizeof body), Buffer::of(body)))
    return false;
  connection.credit.spend(credit_for(body.bytes));
  send.stage_ = Send::Stage::pushing;
  send.peer_ticket_ = 0;
  send.moved_ = 0;
  send.wanted_ = body.bytes;
  return stream(send);
}

bool Rendezvous::stream(Send& send) {
  Link& link = *send.connection_->link;
  const Kind kind = send.stage_ == Send::Stage::pushing ? sequel : fragment;
  const size_t piece =
      link.lane() ? fragment_bytes(link.max_payload(), send.wanted_) : link.max_payload();
  for (int sent = 0; send.moved_ < send.wanted_; ++sent) {
    // In an exchange, fragments are best taken while they are still in the nearest caches.
    if (sent == 2 && open_receives_ != 0 && link.lane() && !node_.shares_cores) return false;
    const size_t bytes = std::min(piece, send.wanted_ - send.moved_);
    if (!link.try_send(header_for(kind, send.peer_ticket_, bytes),
                       send.buffer_.slice(send.moved_, bytes)))
      return false;
    send.moved_ += bytes;
    ++pieces_moved_;
  }
  send.unlink();
  finish(send);
  return true;
}

void Rendezvous::accept(Receive& receive, Connection& connection, const Packet& packet) {
  const auto body = offer_in(packet);
  receive.connection_ = &connection;
  receive.peer_ticket_ = body.ticket;
  receive.arrival_.bytes = body.bytes;
  receive.moved_ = 0;
  if (packet.header.kind == pushed) {
    receive.wanted_ = body.bytes;
    receive.parts_left_ = 0;
    issue_ticket(receive, false);
    connection.pushed_ticket = receive.ticket_;
    return;
  }
  if (observer_) observer_->matched(connection.process, envelope_of(packet.header));
  receive.wanted_ = std::min<size_t>(body.bytes, receive.buffer_.bytes());
  const bool filled = packet.header.kind == filled_offer;
  if (filled) {
    receive.buffer_.unpack(0, {packet.payload + sizeof body, receive.wanted_});
    outbox_.repay(connection, packet.header.length);
  }
  if (filled || receive.wanted_ == 0) {
    reply(receive, release);
    return finish(receive);
  }
  issue_ticket(receive, false);
  RemoteMemory* memory = connection.link->memory();
  if (packet.header.kind != readable_offer || !memory || !receive.buffer_.is_contiguous() ||
      !copies_directly_)
    return ask_for_stream(receive);

  // From a shared heap one copy is always best, and is shared only if that takes no system call.
  const bool is_mapped = memory->mapped({body.source.address, receive.wanted_}) != nullptr;
  const bool has_help =
      (!is_mapped || memory->is_shared({receive.buffer_.data(), receive.wanted_})) &&
      finds_help(connection, receive.wanted_);
  // A rank with offers of its own out is in an exchange, where every core has a copy to make.
  const bool exchanging = open_offers_ != 0;
  if (has_help && !is_mapped && prefers_stream(receive, body.source, exchanging))
    return ask_for_stream(receive);
  const bool shared = has_help && !exchanging && !node_.shares_cores;
  const size_t own_part = shared ? receive.wanted_ / 128 * 64 : receive.wanted_;
  receive.parts_left_ = shared ? 2 : 1;
  receive.part_failed_ = false;
  if (shared) {
    const Ask ask{receive.ticket_, own_part, receive.wanted_ - own_part,
                  reinterpret_cast<uint64_t>(receive.buffer_.data() + own_part)};
    outbox_.send(connection, header_for(ask_write, body.ticket, sizeof ask), Buffer::of(ask));
  }
  start_read(receive, body.source, own_part);
}

// Whether the sender has a thread to spare for its half of the work.
bool Rendezvous::finds_help(Connection& connection, size_t bytes) const {
  if (bytes < least_shared_copy || !connection.lane) return false;
  // On shared cores each ringful costs a turn, which only a wide ring and a slow kernel justify.
  if (node_.shares_cores)
    return !node_.quick_kernel_copies && connection.lane->max_payload() >= widest_fragment &&
           connection.lane->peer_is_idle();
  if (connection.lane->peer_is_idle()) return true;
  // Where the kernel is quick, the sender is better left to compute.
  if (bytes < least_copy_by_helper || node_.quick_kernel_copies ||
      !connection.lane->peer_has_helper())
    return false;
  connection.lane->summon_helper();
  return true;
}

// On one node a read keeps its thread, and the lock, until it is over. A long one is therefore left
// to the progress engine, so that the call which posts the receive returns at once.
void Rendezvous::start_read(Receive& receive, const RemoteBuffer& source, size_t bytes) {
  const Connection& connection = *receive.connection_;
  if (bytes < least_long_read || !connection.lane)
    return connection.link->memory()->start_read(source, {receive.buffer_.data(), bytes}, *this,
                                                 receive.ticket_);
  long_reads_.push_back({receive.ticket_, {source.address, bytes}, receive.buffer_.data()});
  if (!linked()) scheduler_.defer(*this);
}

void Rendezvous::run() {
  LongRead& read = long_reads_[long_reads_ended_];
  const RemoteRange piece{read.from.address, std::min(read.from.bytes, longest_read_piece)};
  const Transfer* receive = find(read.ticket, false);
  const bool succeeded = receive && receive->connection_->link->memory()->read(piece, read.into);
  ++pieces_moved_;
  read.from = {piece.address + piece.bytes, read.from.bytes - piece.bytes};
  read.into += piece.bytes;
  if (!succeeded || read.from.bytes == 0) {
    read_finished(read.ticket, succeeded);
    if (2 * ++long_reads_ended_ >= long_reads_.size())
      long_reads_.erase(long_reads_.begin(),
                        long_reads_.begin() + std::exchange(long_reads_ended_, 0));
  }
  if (!long_reads_.empty()) scheduler_.defer_to_next_round(*this);
}

bool Rendezvous::prefers_stream(Receive& receive, const RemoteBuffer& source, bool exchanging) {
  const size_t bytes = receive.wanted_;
  const bool is_skewed =
      (source.address ^ reinterpret_cast<uint64_t>(receive.buffer_.data())) % 32 != 0;
  const Chooser<2>::Turn turn = is_skewed && !string_moves_are_quick()
                                    ? Chooser<2>::Turn{by_fragments}
                                    : choose_timed(receive, exchanging);
  // Where fragments win, they win at smaller sizes too.
  if (turn.method == by_fragments && !turn.is_trial && bytes <= longest_push && push_limit_ != 0)
    outbox_.send(*receive.connection_,
                 header_for(invitation, std::min(2 * std::bit_floor(bytes), longest_push)));
  return turn.method == by_fragments;
}

// Noise must not tip the choice away from the way that is likelier to be the better.
float Rendezvous::handicap_of(uint32_t method) const {
  return method == by_kernel ? 1 : node_.quick_kernel_copies ? 1.05F : 0.8F;
}

Chooser<2>::Turn Rendezvous::choose_timed(Receive& receive, bool exchanging) {
  auto& by_size = choosers_[exchanging ? 1 : 0];
  Chooser<2>& chooser =
      by_size[std::min<size_t>(std::bit_width(receive.wanted_ >> 15), by_size.size() - 1)];
  const Chooser<2>::Turn turn = chooser.choose();
  if (!find(timed_ticket_, false)) {
    timed_ticket_ = receive.ticket_;
    timed_chooser_ = &chooser;
    timed_turn_ = turn;
    timed_since_ = now_nanoseconds();
  }
  return turn;
}

void Rendezvous::ask_for_stream(Receive& receive) {
  receive.moved_ = 0;
  receive.parts_left_ = 0;
  const Ask ask{receive.ticket_, 0, receive.wanted_, 0};
  outbox_.send(*receive.connection_, header_for(ask_stream, receive.peer_ticket_, sizeof ask),
               Buffer::of(ask));
}

void Rendezvous::read_finished(uint64_t ticket, bool succeeded) {
  auto* receive = static_cast<Receive*>(find(ticket, false));
  if (!receive) return;
  if (succeeded) reply(*receive, release);
  end_part(*receive, succeeded);
}

void Rendezvous::end_part(Receive& receive, bool succeeded) {
  if (!succeeded) receive.part_failed_ = true;
  if (--receive.parts_left_ > 0) return;
  if (receive.part_failed_) return ask_for_stream(receive);
  finish(receive);
}

void Rendezvous::handle(Connection& connection, const Packet& packet) {
  const uint32_t kind = packet.header.kind;
  const bool for_send =
      kind == ask_stream || kind == ask_write || kind == release || kind == cancelled;
  Transfer* transfer =
      find(kind == sequel ? connection.pushed_ticket : number_of(packet.header), for_send);
  if (!transfer || transfer->connection_ != &connection) {
    if (kind == ask_stream || kind == ask_write)
      outbox_.send(connection, header_for(gone, body_of<Ask>(packet).reply_ticket));
    const uint64_t ticket = number_of(packet.header);
    const auto index = static_cast<uint32_t>(ticket);
    if (kind == cancelled && index < tickets_.size() && tickets_[index].is_reserved &&
        tickets_[index].generation == ticket >> 32)
      free_entry(index);
  } else if (for_send) {
    handle_for_send(static_cast<Send&>(*transfer), packet);
  } else {
    handle_for_receive(static_cast<Receive&>(*transfer), packet);
  }
}

void Rendezvous::handle_for_send(Send& send, const Packet& packet) {
  if (send.stage_ != Send::Stage::offered) refuse(packet);
  switch (packet.header.kind) {
    case cancelled: send.outcome_ = Transfer::Outcome::cancelled; return finish(send);
    case release:
      if (!send.write_failed_) finish(send);
      return;
    default: break;
  }
  const auto ask = body_of<Ask>(packet);
  if (ask.offset > send.buffer_.bytes() || ask.bytes > send.buffer_.bytes() - ask.offset)
    refuse(packet);
  send.peer_ticket_ = ask.reply_ticket;
  if (packet.header.kind == ask_stream) {
    send.stage_ = Send::Stage::streaming;
    send.moved_ = 0;
    send.wanted_ = ask.bytes;
    return outbox_.send(*send.connection_, send);
  }
  if (!send.is_exposed_) refuse(packet);
  send.write_failed_ = !send.connection_->link->memory()->write(RemoteRange{ask.address, ask.bytes},
                                                                send.buffer_.data() + ask.offset);
  reply(send, send.write_failed_ ? write_failed : written);
}

void Rendezvous::handle_for_receive(Receive& receive, const Packet& packet) {
  const size_t length = packet.header.length;
  switch (packet.header.kind) {
    case fragment:
    case sequel:
      if (receive.parts_left_ != 0 || length > receive.wanted_ - receive.moved_) refuse(packet);
      // There may be less room than was pushed, or than was asked for before a hand-over.
      if (receive.moved_ < receive.capacity())
        copy({packet.payload, length},
             receive.buffer_.cut_to(receive.wanted_)
                 .slice(receive.moved_, receive.capacity() - receive.moved_));
      receive.moved_ += length;
      ++pieces_moved_;
      if (receive.moved_ == receive.wanted_) finish(receive);
      return;
    case written:
    case write_failed:
      if (receive.parts_left_ == 0) refuse(packet);
      return end_part(receive, packet.header.kind == written);
    case gone: receive.outcome_ = Transfer::Outcome::failed; return finish(receive);
    default: refuse(packet);
  }
}

void Rendezvous::hand_over(Receive& receive, Receive& heir) {
  heir.arrival_ = receive.arrival_;
  heir.outcome_ = receive.outcome_;
  copy(receive.buffer_.slice(0, receive.moved_), heir.buffer_);
  if (receive.done.is_set()) return heir.complete(scheduler_);
  heir.connection_ = receive.connection_;
  heir.moved_ = receive.moved_;
  heir.wanted_ = receive.wanted_;
  heir.parts_left_ = 0;
  heir.ticket_ = std::exchange(receive.ticket_, 0);
  tickets_[static_cast<uint32_t>(heir.ticket_)].transfer = &heir;
}

}  // namespace plumb
