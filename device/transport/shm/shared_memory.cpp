#include "device/transport/shm/shared_memory.hpp"

#include <valgrind/valgrind.h>

#include <algorithm>
#include <bit>

#include "device/platform/clock.hpp"
#include "device/transport/lane.hpp"
#include "device/transport/shm/process_memory.hpp"

namespace plumb {
namespace {

// Packets taken from one ring in one poll, so that a flood cannot starve the other peers.
constexpr int burst = 64;
// Short packets through the inbox that earn a ring, where there are not rings for all.
constexpr uint32_t packets_that_earn_ring = 64;

// The transport's own kinds of packet.
enum OwnKind : uint32_t {
  // In the inbox. The sender goes on in the ring that `source` names; it has left its ring; it asks
  // the receiver to leave the sender's.
  ring_opened = first_transport_kind,
  ring_closed,
  ring_recalled,
  // In a ring, for a packet whose payload is in cells.
  payload_in_cells,
};

struct CellReference {
  uint32_t kind;
  uint32_t length;
  uint64_t cell;
};

}  // namespace

struct SharedMemoryTransport::Peer {
  Peer(const Arena& arena, size_t own, size_t place)
      : lane(arena.principal_mailbox(place).doorbell, arena.mailbox(place).presence,
             arena.offers(own), arena.offers(place)),
        place(place),
        inbox(arena, place) {}

  Lane lane;
  size_t place;
  InboxWriter inbox;
  PeerLink* link = nullptr;
  size_t cells_held = 0;
  uint32_t short_packets_sent = 0;
  // Of the ring that the peer writes: its number, and its position at the last review.
  size_t ring = 0;
  uint32_t reviewed_position = 0;
  bool is_recalled = false;
};

class SharedMemoryTransport::PeerLink final : public Link {
 public:
  PeerLink(SharedMemoryTransport& transport, Peer& peer) : transport_(transport), peer_(peer) {
    is_remote_ = false;
    lane_ = &peer.lane;
    max_payload_ = PayloadCells::longest_payload;
    peer.link = this;
    if (transport.copies_allowed_) allow_copies();
  }
  ~PeerLink() override { peer_.link = nullptr; }
  void allow_copies() {
    memory_ = &process_.emplace(transport_.arena_.principal_mailbox(peer_.place).process,
                                &transport_.heaps_, peer_.place);
  }

  bool try_send(const Header& header, const Buffer& payload) override {
    if (!lane_->writer().is_open()) {
      const Arena& arena = transport_.arena_;
      if (!arena.has_rings_for_all() && (header.length > arena.ring_shape().max_payload() ||
                                         ++peer_.short_packets_sent % packets_that_earn_ring != 0))
        return transport_.send_to_inbox(peer_, header, payload);
      transport_.open_ring(peer_);
      if (!lane_->writer().is_open()) return transport_.send_to_inbox(peer_, header, payload);
    }
    return header.length <= lane_->max_payload() ? lane_->try_send(header, payload)
                                                 : transport_.send_to_ring(peer_, header, payload);
  }

 private:
  SharedMemoryTransport& transport_;
  Peer& peer_;
  std::optional<ProcessMemory> process_;
};

SharedMemoryTransport::SharedMemoryTransport(const Settings& settings, Bootstrap& bootstrap,
                                             std::vector<int> ranks)
    : ranks_(std::move(ranks)),
      own_(place_of(ProcessId{bootstrap.identity().rank})),
      arena_(
          settings, [&](size_t bytes) { return bootstrap.map_node_arena(bytes); }, ranks_.size()),
      inbox_(arena_, own_),
      cells_(arena_, own_),
      own_heaps_(std::make_unique<NodeHeaps>(arena_, ranks_, own_)),
      heaps_(*own_heaps_),
      peers_(ranks_.size()),
      // Valgrind sees neither what another process writes, nor that padding may be undefined.
      wants_copies_(settings.flag("PLUMB_CROSS_PROCESS_COPY") && RUNNING_ON_VALGRIND == 0) {
  ring_writers_.reserve(arena_.rings_per_rank());
  if (wants_copies_ && bootstrap.identity().launcher != 0)
    allow_copies_by(bootstrap.identity().launcher);
  probe_word_ = static_cast<uint64_t>(now_nanoseconds()) << 16 ^ own_;
  Mailbox& own = arena_.mailbox(own_);
  own.process = getpid();
  own.probe_address = reinterpret_cast<uint64_t>(&probe_word_);
  own.probe_value = probe_word_;
  own.share = ProcessorShare::of_this_process();
  own.share.is_known_shared = bootstrap.identity().oversubscribed;
}

SharedMemoryTransport::SharedMemoryTransport(const Settings& settings,
                                             const SharedMemoryTransport& principal,
                                             const Arena::Map& map)
    : ranks_(principal.ranks_),
      own_(principal.own_),
      arena_(settings, map, ranks_.size(), &principal.arena_),
      inbox_(arena_, own_),
      cells_(arena_, own_),
      heaps_(principal.heaps_),
      peers_(ranks_.size()),
      wants_copies_(principal.wants_copies_),
      copies_allowed_(principal.copies_allowed_) {
  ring_writers_.reserve(arena_.rings_per_rank());
}

SharedMemoryTransport::~SharedMemoryTransport() = default;

// The number of ranks, for a process that is not on this node.
size_t SharedMemoryTransport::place_of(ProcessId process) const {
  const auto found = std::lower_bound(ranks_.begin(), ranks_.end(), static_cast<int>(process));
  return found != ranks_.end() && ProcessId{*found} == process ? found - ranks_.begin()
                                                               : ranks_.size();
}

SharedMemoryTransport::Peer& SharedMemoryTransport::peer_at(size_t place) {
  if (!peers_[place]) peers_[place] = std::make_unique<Peer>(arena_, own_, place);
  return *peers_[place];
}

bool SharedMemoryTransport::reaches(ProcessId process) const {
  const size_t place = place_of(process);
  return place < ranks_.size() && place != own_;
}

std::unique_ptr<Link> SharedMemoryTransport::connect(ProcessId process) {
  return std::make_unique<PeerLink>(*this, peer_at(place_of(process)));
}

void SharedMemoryTransport::Areas::wake(ProcessId process) {
  transport_.arena_.mailbox(transport_.place_of(process)).doorbell.ring();
}

void SharedMemoryTransport::survey() {
  if (own_ != 0) return;
  std::vector<ProcessorShare> shares;
  for (size_t place = 0; place < ranks_.size(); ++place)
    shares.push_back(arena_.mailbox(place).share);
  const std::vector<int> domains = domains_of(shares);
  arena_.head().facts = {
      .shares_cores = cores_are_shared(shares),
      .has_domains = std::count(domains.begin(), domains.end(), domains[0]) != std::ssize(domains),
      .quick_kernel_copies = wants_copies_ && kernel_copies_are_quick()};
  for (size_t place = 0; place < ranks_.size(); ++place)
    arena_.mailbox(place).domain = domains[place];
}

// If every rank finds its neighbour under the number that the neighbour gave, all are in one PID
// namespace. Nothing is written to a process before it has been recognised.
bool SharedMemoryTransport::probe_cross_process_copy() {
  const Mailbox& next = arena_.mailbox((own_ + 1) % ranks_.size());
  ProcessMemory memory(next.process);
  uint64_t word = 0;
  const RemoteRange probe{next.probe_address, sizeof word};
  auto* const bytes = reinterpret_cast<std::byte*>(&word);
  return wants_copies_ && memory.read(probe, bytes) && word == next.probe_value &&
         memory.write(probe, bytes);
}

void SharedMemoryTransport::allow_cross_process_copy() {
  copies_allowed_ = true;
  for (const std::unique_ptr<Peer>& peer : peers_)
    if (peer && peer->link) peer->link->allow_copies();
}

// Asks the peer to wake this rank when it has made room. True if that had not been asked yet: the
// room may then have been made just before, so the caller must look again.
bool SharedMemoryTransport::ask_for_room(const Peer& peer) {
  Occupancy::Word& word = arena_.waiters(peer.place)[own_ / 64];
  const uint64_t bit = uint64_t{1} << own_ % 64;
  if ((word.load(std::memory_order_relaxed) & bit) != 0) return false;
  word.fetch_or(bit);
  arena_.mailbox(peer.place).has_waiters.store(1);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return true;
}

size_t SharedMemoryTransport::fill_cells(Peer& peer, const Buffer& payload) {
  size_t cell = 0;
  do cell = cells_.fill(peer.place, peer.cells_held, payload);
  while (cell == PayloadCells::none && ask_for_room(peer));
  return cell;
}

bool SharedMemoryTransport::send_to_inbox(Peer& peer, const Header& header, const Buffer& payload) {
  Slot* slot = nullptr;
  while (!(slot = peer.inbox.claim()))
    if (!ask_for_room(peer)) return false;
  if (header.length <= Slot::inline_bytes) {
    payload.pack(0, {slot->payload, header.length});
  } else if (slot->cell = fill_cells(peer, payload); slot->cell == PayloadCells::none) {
    peer.inbox.give_back(*slot);
    return false;
  }
  slot->header = header;
  slot->sender = static_cast<uint32_t>(own_);
  peer.inbox.post(*slot);
  return true;
}

// For a payload that is too long for the ring itself.
bool SharedMemoryTransport::send_to_ring(Peer& peer, const Header& header, const Buffer& payload) {
  if (!peer.lane.has_room_for(1, 0)) return false;
  const CellReference reference{header.kind, header.length, fill_cells(peer, payload)};
  return reference.cell != PayloadCells::none &&
         peer.lane.try_send(
             {payload_in_cells, sizeof reference, header.context, header.source, header.tag},
             Buffer::of(reference));
}

void SharedMemoryTransport::open_ring(Peer& peer) {
  Mailbox& mailbox = arena_.mailbox(peer.place);
  const Occupancy rings(&mailbox.used_rings);
  const size_t ring = rings.claim(0, arena_.rings_per_rank(), 1);
  if (ring == Occupancy::none)
    mailbox.ring_is_wanted.store(1, std::memory_order_relaxed);
  else if (send_to_inbox(peer, {.kind = ring_opened, .source = static_cast<int32_t>(ring)}, {}))
    peer.lane.writer() = {arena_.ring(peer.place, ring), arena_.ring_shape()};
  else
    rings.release(ring, 1);
}

bool SharedMemoryTransport::may_have_packets() const {
  if (inbox_.has_packets()) return true;
  for (Peer* peer : ring_writers_)
    if (peer->lane.reader().next()) return true;
  return false;
}

// Programs spin on polls that find nothing, so that case comes first, and saves no registers.
bool SharedMemoryTransport::poll(PacketSink& sink) {
  return may_have_packets() && poll_fully(sink);
}

bool SharedMemoryTransport::poll_fully(PacketSink& sink) {
  if (inbox_.has_packets()) drain_inbox(sink);
  for (Peer* peer : ring_writers_) drain_ring(*peer, sink, false);
  return true;
}

void SharedMemoryTransport::drain_ring(Peer& peer, PacketSink& sink, bool wholly) {
  const ProcessId from{ranks_[peer.place]};
  Packet packet;
  for (int taken = 1; peer.lane.peek(packet); ++taken) {
    if (packet.header.kind == payload_in_cells) [[unlikely]] {
      CellReference reference;
      std::memcpy(&reference, packet.payload, sizeof reference);
      const Header& header = packet.header;
      sink.receive(from,
                   {{reference.kind, reference.length, header.context, header.source, header.tag},
                    cells_.payload(reference.cell)});
      cells_.release(reference.cell, reference.length);
      wake_waiters();
    } else {
      sink.receive(from, packet);
    }
    peer.lane.pop(packet);
    if (!wholly && (sink.has_enough() || taken == burst)) return;
  }
}

void SharedMemoryTransport::drain_inbox(PacketSink& sink) {
  inbox_.collect();
  for (bool has_enough = false; inbox_.front() && !has_enough; inbox_.pop()) {
    const Slot* slot = inbox_.front();
    const Header& header = slot->header;
    if (header.kind >= first_transport_kind) [[unlikely]] {
      handle_notice(peer_at(slot->sender), header, sink);
      continue;
    }
    const bool is_in_cells = header.length > Slot::inline_bytes;
    sink.receive(ProcessId{ranks_[slot->sender]},
                 {header, is_in_cells ? cells_.payload(slot->cell) : slot->payload});
    if (is_in_cells) cells_.release(slot->cell, header.length);
    has_enough = sink.has_enough();
    packets_until_review_ -= packets_until_review_ != 0 ? 1 : 0;
  }
  inbox_.free_slots();
  wake_waiters();
  if (packets_until_review_ == 0) recall_idle_ring();
  if (!recallers_.empty()) [[unlikely]]
    leave_recalled_rings();
}

void SharedMemoryTransport::handle_notice(Peer& peer, const Header& notice, PacketSink& sink) {
  if (notice.kind == ring_opened) {
    peer.ring = notice.source;
    peer.lane.reader() = {arena_.ring(own_, peer.ring), arena_.ring_shape()};
    peer.reviewed_position = peer.lane.reader().position() - 1;
    peer.is_recalled = false;
    ring_writers_.push_back(&peer);
  } else if (notice.kind == ring_closed) {
    drain_ring(peer, sink, true);
    std::exchange(peer.lane.reader(), {}).wipe();
    std::erase(ring_writers_, &peer);
    Occupancy(&arena_.mailbox(own_).used_rings).release(peer.ring, 1);
  } else {
    recallers_.push_back(&peer);
  }
}

// A recall whose answer finds no room is kept for the next time.
void SharedMemoryTransport::leave_recalled_rings() {
  std::erase_if(recallers_, [this](Peer* peer) {
    if (!send_to_inbox(*peer, {.kind = ring_closed}, {})) return false;
    peer->lane.writer() = {};
    return true;
  });
}

// Reviews are so far apart that a ring in an all-to-all pattern does not look idle.
void SharedMemoryTransport::recall_idle_ring() {
  packets_until_review_ = packets_that_earn_ring + 2 * ranks_.size();
  std::atomic<uint32_t>& is_wanted = arena_.mailbox(own_).ring_is_wanted;
  bool wants_one = is_wanted.load(std::memory_order_relaxed) != 0;
  for (Peer* peer : ring_writers_) {
    const uint32_t position = peer->lane.reader().position();
    if (std::exchange(peer->reviewed_position, position) != position || !wants_one ||
        peer->is_recalled)
      continue;
    peer->is_recalled = send_to_inbox(*peer, {.kind = ring_recalled}, {});
    is_wanted.store(0, std::memory_order_relaxed);
    wants_one = false;
  }
}

void SharedMemoryTransport::wake_waiters() {
  std::atomic<uint32_t>& has_waiters = arena_.mailbox(own_).has_waiters;
  if (has_waiters.load() == 0) return;
  has_waiters.store(0);
  const std::span<Occupancy::Word> words = arena_.waiters(own_);
  for (size_t word = 0; word < words.size(); ++word)
    for (uint64_t bits = words[word].exchange(0); bits != 0; bits &= bits - 1)
      arena_.principal_mailbox(word * 64 + std::countr_zero(bits)).doorbell.ring();
}

}  // namespace plumb
