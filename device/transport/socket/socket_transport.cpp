#include "device/transport/socket/socket_transport.hpp"

#include <sys/socket.h>

#include <algorithm>

#include "device/core/error.hpp"
#include "device/platform/clock.hpp"

namespace plumb {
namespace {

// A farewell may still be on its way on one stream when the other fails.
constexpr int64_t farewell_grace = 500'000'000;
// Streams that have not shown the token yet. Past this many, the oldest is dropped.
constexpr int most_strangers = 64;

}  // namespace

class SocketTransport::PeerLink final : public Link {
 public:
  PeerLink(SocketTransport& transport, Peer& peer) : transport_(transport), peer_(peer) {
    max_payload_ = SocketTransport::max_payload;
  }

  // It holds at most the rest of one packet, so a sender that is ahead of the kernel has to wait.
  bool try_send(const Header& header, const Buffer& payload) override {
    Stream& stream = transport_.stream_to(peer_);
    stream.flush();
    if (stream.has_output()) return false;
    const std::span<std::byte> frame = stream.extend(sizeof header + header.length);
    std::memcpy(frame.data(), &header, sizeof header);
    payload.pack(0, frame.subspan(sizeof header));
    stream.flush();
    return true;
  }

 private:
  SocketTransport& transport_;
  Peer& peer_;
};

SocketTransport::SocketTransport(const Directory& directory, Ledger& ledger,
                                 const std::string& interface)
    : directory_(directory), entry_(ledger), listener_(interface) {}

SocketTransport::Peer* SocketTransport::find_peer(ProcessName name) {
  const auto found = peers_.find(name);
  return found == peers_.end() ? nullptr : &found->second;
}

void SocketTransport::introduce(ProcessName name, const SocketAddress& address) {
  Peer& peer = peers_[name];
  peer.address = address;
  peer.said_farewell = false;
}

void SocketTransport::watch(ProcessName name) { stream_to(peers_.at(name)).flush(); }

Stream& SocketTransport::stream_to(Peer& peer) {
  if (peer.out) return *peer.out;
  Stream stream(dial(peer.address));
  Greeting greeting;
  greeting.token = peer.address.token;
  greeting.sender = directory_.name_of(directory_.self());
  stream.write(&greeting, sizeof greeting);
  dialled_.push_back(&peer);
  return peer.out.emplace(std::move(stream));
}

void SocketTransport::let_go(Peer& peer) {
  if (!peer.out) return;
  const Header farewell{farewell_kind};
  peer.out->write(&farewell, sizeof farewell);
  peer.out->flush();
  if (peer.out->has_output()) closing_.push_back(std::move(*peer.out));
  peer.out.reset();
}

void SocketTransport::forget(uint32_t job) {
  const auto first = peers_.lower_bound({job, 0}), last = peers_.upper_bound({job, INT32_MAX});
  for (auto entry = first; entry != last; ++entry) let_go(entry->second);
  std::erase_if(dialled_, [](const Peer* peer) { return !peer->out; });
  peers_.erase(first, last);
}

bool SocketTransport::is_listening(ProcessName name) const {
  const auto found = peers_.find(name);
  if (found == peers_.end()) return false;
  const Peer& peer = found->second;
  return !peer.said_farewell && !peer.is_leaving && !(peer.out && peer.out->is_broken());
}

bool SocketTransport::has_output() const {
  return !closing_.empty() || std::any_of(dialled_.begin(), dialled_.end(),
                                          [](const Peer* peer) { return peer->out->has_output(); });
}

bool SocketTransport::reaches(ProcessId process) const {
  return !directory_.in_own_job(process) && peers_.contains(directory_.name_of(process));
}

std::unique_ptr<Link> SocketTransport::connect(ProcessId process) {
  return std::make_unique<PeerLink>(*this, peers_.at(directory_.name_of(process)));
}

int64_t SocketTransport::longest_sleep_nanoseconds() const {
  return is_idle() ? INT64_MAX : 500'000;
}

bool SocketTransport::poll_descriptors() {
  events_.clear();
  for (const Peer* peer : dialled_) events_.push_back({peer->out->descriptor(), POLLIN});
  for (const Incoming& incoming : incoming_)
    events_.push_back({incoming.stream.descriptor(), POLLIN});
  for (const FileDescriptor& socket : listener_.sockets())
    events_.push_back({socket.get(), POLLIN});
  return ::poll(events_.data(), events_.size(), 0) > 0;
}

void SocketTransport::note_failure(Peer& peer) {
  if (peer.failed_at != 0) return;
  peer.failed_at = now_nanoseconds();
  has_failures_ = true;
}

bool SocketTransport::poll_outgoing(Peer& peer, bool readable) {
  Stream& stream = *peer.out;
  bool moved = stream.flush();
  if (readable || stream.is_broken()) moved |= stream.fill(1);
  if (!stream.input().empty()) peer.is_leaving = true;
  stream.consume(stream.input().size());
  if (stream.is_broken()) note_failure(peer);
  return moved;
}

// False for a stranger.
bool SocketTransport::read_greeting(Incoming& incoming) {
  Greeting greeting;
  incoming.stream.fill(sizeof greeting);
  if (!incoming.stream.peek(greeting)) return !incoming.stream.has_ended();
  if (greeting.protocol != Greeting().protocol ||
      !greeting.token.matches(listener_.address().token))
    return false;
  incoming.stream.consume(sizeof greeting);
  incoming.sender = greeting.sender;
  if (leaving_) warn_of_leaving(incoming);
  return true;
}

void SocketTransport::accept_incoming() {
  const auto is_stranger = [](const Incoming& incoming) { return !incoming.sender; };
  while (FileDescriptor socket = listener_.accept()) {
    incoming_.push_back({Stream(std::move(socket))});
    if (!read_greeting(incoming_.back()))
      incoming_.pop_back();
    else if (!incoming_.back().sender &&
             std::count_if(incoming_.begin(), incoming_.end(), is_stranger) > most_strangers)
      incoming_.erase(std::find_if(incoming_.begin(), incoming_.end(), is_stranger));
  }
}

// False when the stream is over.
bool SocketTransport::read_packets(Incoming& incoming, PacketSink& sink) {
  Stream& stream = incoming.stream;
  Peer* peer = find_peer(*incoming.sender);
  for (Header header; stream.peek(header);) {
    if (header.kind == farewell_kind) {
      if (peer) peer->said_farewell = true;
      return false;
    }
    if (header.kind > farewell_kind || header.length > max_payload) {
      if (peer) note_failure(*peer);
      return false;
    }
    if (stream.input().size() < sizeof header + header.length) break;
    // A farewell from before the two jobs met again may be read late.
    if (peer) peer->said_farewell = false;
    if (peer)
      sink.receive(directory_.find(*incoming.sender),
                   {header, stream.input().data() + sizeof header});
    stream.consume(sizeof header + header.length);
  }
  if (stream.has_ended() && peer) note_failure(*peer);
  return !stream.has_ended();
}

void SocketTransport::throw_if_lost() {
  has_failures_ = false;
  for (const auto& [name, peer] : peers_) {
    if (peer.failed_at == 0 || peer.said_farewell || peer.is_leaving) continue;
    has_failures_ = true;
    if (now_nanoseconds() - peer.failed_at > farewell_grace &&
        directory_.find_job(name.job)->owners() > 1)
      fail(Fault::unreachable,
           "lost the connection to rank {} of job {:08x}, {}; free the communicators that include "
           "it",
           name.rank, name.job, peer.address.route());
  }
}

bool SocketTransport::poll(PacketSink& sink) {
  if (is_idle()) return false;
  bool moved = poll_descriptors();
  auto event = events_.begin();
  for (Peer* peer : dialled_) moved |= poll_outgoing(*peer, event++->revents != 0);
  for (auto incoming = incoming_.begin(); incoming != incoming_.end();) {
    const bool readable = event++->revents != 0;
    bool open = true;
    if (incoming->sender) {
      if (readable) incoming->stream.fill(4 * max_payload);
      if (readable || !incoming->stream.input().empty()) open = read_packets(*incoming, sink);
    } else if (readable) {
      open = read_greeting(*incoming);
    }
    incoming = open ? std::next(incoming) : incoming_.erase(incoming);
  }
  if (std::any_of(event, events_.end(), [](const pollfd& one) { return one.revents != 0; }))
    accept_incoming();
  for (Stream& stream : closing_) moved |= stream.flush();
  closing_.remove_if([](const Stream& stream) { return !stream.has_output(); });
  if (has_failures_ && !moved && minds_losses_) throw_if_lost();
  return moved;
}

void SocketTransport::warn_of_leaving(const Incoming& incoming) {
  const char warning = 0;
  if (incoming.sender) ::send(incoming.stream.descriptor(), &warning, 1, MSG_NOSIGNAL);
}

void SocketTransport::begin_leaving() {
  if (std::exchange(leaving_, true)) return;
  for (const Incoming& incoming : incoming_) warn_of_leaving(incoming);
}

bool SocketTransport::shut_down() {
  for (Peer* peer : std::exchange(dialled_, {})) let_go(*peer);
  // Closing the incoming streams first frees a peer that is stuck here too, on output for this
  // process.
  begin_leaving();
  accept_incoming();
  incoming_.clear();
  for (Stream& stream : closing_) {
    for (pollfd room{stream.descriptor(), POLLOUT}; stream.has_output(); stream.flush())
      ::poll(&room, 1, -1);
  }
  closing_.clear();
  return true;
}

}  // namespace plumb
