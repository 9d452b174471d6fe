#include "device/transport/ofi/reads.hpp"

#include <algorithm>

#include "device/platform/pages.hpp"

namespace plumb::ofi {
namespace {

constexpr size_t largest_piece = 8 << 20;
constexpr size_t most_posted = 16;

}  // namespace

size_t Reads::piece_of(const Read& read) const {
  return std::min({read.rest.size(), largest_piece, endpoint_.largest_read()});
}

bool Reads::add(Peer& peer, const RemoteBuffer& from, std::span<std::byte> into, uint64_t token) {
  std::unique_ptr<Region> region;
  if (endpoint_.wants_local_regions() && !into.empty()) {
    region = endpoint_.register_memory(into.data(), into.size(), FI_READ);
    if (!region) return false;
  }
  (into.empty() ? ended_ : waiting_)
      .push_back({{.kind = Operation::read}, &peer, from, into, std::move(region), token});
  return true;
}

std::pair<ssize_t, Peer*> Reads::post() {
  while (!waiting_.empty() && posted_.size() < most_posted) {
    Read& read = waiting_.front();
    // A TCP provider takes a bad address for a broken connection, which would blame the peer.
    if (!std::exchange(read.piece_is_writable, true))
      write_each_page(read.rest.first(piece_of(read)));
    const ssize_t result = endpoint_.read(read.peer->address, read.from,
                                          read.rest.first(piece_of(read)), read.region.get(), read);
    if (result == -FI_EAGAIN) break;
    if (result != 0) return {result, read.peer};
    posted_.splice(posted_.end(), waiting_, waiting_.begin());
  }
  return {0, nullptr};
}

void Reads::piece_arrived(Read& read) {
  const size_t piece = piece_of(read);
  read.piece_is_writable = false;
  read.from.address += piece;
  read.rest = read.rest.subspan(piece);
  const auto place = std::find_if(posted_.begin(), posted_.end(),
                                  [&](const Read& other) { return &other == &read; });
  if (read.rest.empty())
    ended_.splice(ended_.end(), posted_, place);
  else
    waiting_.splice(waiting_.begin(), posted_, place);
}

bool Reads::report(PacketSink& sink) {
  const bool any = !ended_.empty();
  while (!ended_.empty()) {
    const uint64_t token = ended_.front().token;
    ended_.pop_front();
    sink.read_finished(token, true);
  }
  return any;
}

}  // namespace plumb::ofi
