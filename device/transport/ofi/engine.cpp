#include "device/transport/ofi/engine.hpp"

#include <cstdio>
#include <cstring>

#include "device/platform/clock.hpp"
#include "device/transport/ofi/surroundings.hpp"

namespace plumb::ofi {
namespace {

constexpr size_t send_slots = 64;
constexpr size_t receive_slots = 32;
// So that one slow peer cannot take every slot.
constexpr int sends_per_peer = 16;
constexpr int most_rounds_to_keep_alive = 1024;
constexpr int64_t second = 1'000'000'000;

}  // namespace

Engine::Engine(const Settings& settings, Bootstrap& bootstrap, Ledger& ledger, int shard)
    : bootstrap_(bootstrap),
      rank_(bootstrap.identity().rank),
      timeout_nanoseconds_(settings.integer("PLUMB_NETWORK_TIMEOUT") * second),
      endpoint_(settings, ledger, bootstrap.identity().job->size(),
                survey_surroundings(bootstrap, shard)),
      sends_(endpoint_, Operation::send, send_slots),
      receives_(endpoint_, Operation::receive, receive_slots),
      reads_(endpoint_),
      peers_(bootstrap, endpoint_, shard),
      last_check_(now_nanoseconds()) {
  post_receives();
}

bool Engine::try_send(Peer& peer, const Header& header, const Buffer& payload) {
  if (!peer.stream.may_send() || !transmit(peer, FrameKind::packet, &header, payload)) return false;
  peer.stream.note_packet_sent(payload.bytes());
  return true;
}

bool Engine::transmit(Peer& peer, FrameKind kind, const Header* header, const Buffer& payload) {
  std::byte small[1024];
  const size_t bytes = header ? payload_offset + payload.bytes() : sizeof(FrameHeader);
  const bool injected = bytes <= std::min(sizeof small, endpoint_.largest_injected());
  Slot* slot = sends_.next();
  if (!injected && (!slot || peer.sends_in_flight == sends_per_peer)) return false;

  std::byte* data = injected ? small : slot->data;
  FrameHeader start{.kind = kind, .source = rank_, .job = peer.job};
  peer.stream.stamp(start);
  std::memcpy(data, &start, sizeof start);
  if (header) {
    std::memcpy(data + sizeof start, header, sizeof *header);
    payload.pack(0, {data + payload_offset, payload.bytes()});
  }
  const ssize_t result = injected
                             ? endpoint_.inject(peer.address, {data, bytes})
                             : endpoint_.send(peer.address, {data, bytes}, sends_.region(), *slot);
  if (result != 0) {
    if (result != -FI_EAGAIN) lose(peer, result);
    return false;
  }
  if (!injected) {
    sends_.take();
    slot->peer = &peer;
    ++peer.sends_in_flight;
  }
  peer.spoken_to = true;
  return true;
}

void Engine::owe_heartbeat(Peer& peer) {
  if (peer.owed) return;
  owed_.push_back(&peer);
  peer.owed = true;
}

void Engine::send_heartbeats() {
  std::erase_if(owed_, [&](Peer* peer) {
    if (!transmit(*peer, FrameKind::heartbeat, nullptr, {})) return false;
    peer->stream.note_heartbeat_sent();
    peer->owed = false;
    return true;
  });
}

void Engine::post_receives() {
  while (Slot* slot = receives_.next()) {
    const ssize_t result =
        endpoint_.receive({slot->data, largest_frame}, receives_.region(), *slot);
    if (result == -FI_EAGAIN) return;
    if (result != 0)
      return note_failure(
          Fault::system, fmt::format("fi_recv failed on libfabric provider {}: {}",
                                     endpoint_.provider(), fi_strerror(static_cast<int>(-result))));
    receives_.take();
  }
}

bool Engine::read(Peer& peer, const RemoteBuffer& from, std::span<std::byte> into, uint64_t token) {
  if (!reads_.add(peer, from, into, token)) return false;
  post_reads();
  return true;
}

void Engine::post_reads() {
  const auto [error, peer] = reads_.post();
  if (error != 0) lose(*peer, error);
}

bool Engine::advance(PacketSink* sink) {
  // Buffers go back here, not as they empty, so that a reply leaves first.
  post_receives();
  bool moved = sink && !holding_.empty() && deliver_held(*sink);
  if (next_completion_ == completion_count_) {
    completion_count_ = endpoint_.poll(completions_);
    next_completion_ = 0;
  }
  moved |= next_completion_ != completion_count_;
  while (next_completion_ != completion_count_) {
    try {
      complete(completions_[next_completion_++], sink);
    } catch (const std::bad_alloc&) {
      --next_completion_;  // the packet was not taken
      throw;
    }
  }
  if (reads_.any_waiting()) post_reads();
  if (sink) moved |= reads_.report(*sink);
  if (!owed_.empty()) send_heartbeats();
  return moved;
}

void Engine::complete(const Completion& completion, PacketSink* sink) {
  if (!completion.operation) return;  // it names no peer; the deadline will
  if (completion.operation->kind == Operation::read) {
    auto& read = static_cast<Reads::Read&>(*completion.operation);
    if (completion.error != 0) return lose(*read.peer, completion.error);
    read.peer->heard = true;
    return reads_.piece_arrived(read);
  }
  auto& slot = static_cast<Slot&>(*completion.operation);
  if (slot.kind == Operation::send) {
    --slot.peer->sends_in_flight;
    sends_.give_back(slot);
    if (completion.error != 0) lose(*slot.peer, completion.error);
    return;
  }
  if (completion.error == 0)
    arrive({slot.data, completion.bytes}, sink);
  else if (completion.error == FI_ETRUNC || completion.error == FI_EMSGSIZE)
    refuse(Verdict::bad_length);
  receives_.give_back(slot);
}

void Engine::arrive(std::span<const std::byte> bytes, PacketSink* sink) {
  Frame frame;
  const Verdict verdict = decode(bytes, peers_.self(), frame);
  if (verdict != Verdict::accepted) return refuse(verdict);
  Peer& peer = peers_[frame.header.source];
  peer.heard = true;
  peer.stream.acknowledge(frame.header.consumed);
  if (frame.header.kind != FrameKind::packet) return;
  if (sink && peer.stream.is_next(frame)) return deliver(peer, frame.packet, *sink);
  if (!peer.holding) holding_.push_back(&peer);
  peer.holding = true;
  if (!peer.stream.hold(frame)) refuse(Verdict::bad_sequence);
}

void Engine::deliver(Peer& peer, const Packet& packet, PacketSink& sink) {
  if (peer.stream.owes_acknowledgement()) owe_heartbeat(peer);
  sink.receive(ProcessId{peer.rank}, packet);
  peer.stream.consume(packet.header.length);
}

bool Engine::deliver_held(PacketSink& sink) {
  bool any = false;
  for (; !holding_.empty(); holding_.pop_back()) {
    Peer& peer = *holding_.back();
    for (Packet packet; peer.stream.next_held(packet); any = true) deliver(peer, packet, sink);
    peer.holding = false;
  }
  return any;
}

// A stray sender must neither end the job nor flood its output.
void Engine::refuse(Verdict verdict) {
  const uint32_t bit = 1U << static_cast<int>(verdict);
  if ((std::exchange(verdicts_told_, verdicts_told_ | bit) & bit) == 0)
    std::fprintf(stderr, "plumb: rank %d refused a network frame that %s\n", rank_,
                 describe(verdict));
}

void Engine::keep_alive() {
  for (int round = 0; round < most_rounds_to_keep_alive && advance(nullptr);) ++round;
  const int64_t now = now_nanoseconds();
  const int64_t period = timeout_nanoseconds_ / 8;
  if (period != 0 && now - last_check_ >= period) {
    // Time in which this process was stopped, with the rest of its job, is not the peers' silence.
    check_peers(std::min(now - last_check_, 2 * period));
    last_check_ = now;
    send_heartbeats();
  }
}

void Engine::check_peers(int64_t elapsed) {
  const Peer* quietest = nullptr;
  for (auto& [rank, peer] : peers_) {
    if (!std::exchange(peer.spoken_to, false)) owe_heartbeat(peer);
    peer.has_answered |= peer.heard;
    peer.silent_nanoseconds =
        std::exchange(peer.heard, false) ? 0 : peer.silent_nanoseconds + elapsed;
    if (!quietest || peer.silent_nanoseconds > quietest->silent_nanoseconds) quietest = &peer;
  }
  // Silence is noticed up to a period late, which must not lengthen the deadline.
  if (!quietest || quietest->silent_nanoseconds < timeout_nanoseconds_ / 8 * 7) return;
  bootstrap_.note_silent_host();
  // The launcher has had all this time to find a cause, so there is none to wait for.
  note_failure(Fault::unavailable,
               fmt::format("{} has not answered within {} s (PLUMB_NETWORK_TIMEOUT): {}{}",
                           peers_.describe(quietest->rank), timeout_nanoseconds_ / second,
                           quietest->has_answered
                               ? "it has died or been stopped, or the network to it is down"
                               : "it never has, so it may be out of reach",
                           describe_device()));
}

std::string Engine::describe_device() const {
  return fmt::format("; this rank uses {} on {}, and PLUMB_OFI_DOMAIN chooses another device",
                     endpoint_.provider(), endpoint_.domain());
}

void Engine::lose(const Peer& peer, ssize_t error) {
  if (!leaving_ && failure_.empty())
    note_failure(Fault::unreachable,
                 fmt::format("the connection to {} is lost: {}{}", peers_.describe(peer.rank),
                             fi_strerror(static_cast<int>(std::abs(error))), describe_device()));
}

void Engine::note_failure(Fault fault, std::string message) {
  if (!failure_.empty()) return;
  fault_ = fault;
  failure_ = std::move(message);
}

}  // namespace plumb::ofi
