#include "device/transport/ofi/peers.hpp"

#include <cstring>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb::ofi {

Peers::Peers(Bootstrap& bootstrap, Endpoint& endpoint, int shard)
    : bootstrap_(bootstrap),
      endpoint_(endpoint),
      key_(shard == 0 ? "address" : fmt::format("address{}", shard)) {
  const Job& job = *bootstrap.identity().job;
  self_ = {uint64_t{job.id()} << 32 | std::random_device("/dev/urandom")(), job.size()};
  const Card card{.job = self_.job};
  std::string text(reinterpret_cast<const char*>(&card), sizeof card);
  text.append(endpoint.provider()).append(1, '\0').append(endpoint.address());
  bootstrap.publish(key_, text);
  bootstrap.fence();
}

std::string Peers::describe(int rank) const {
  return fmt::format("rank {} on host {}", rank, printable(bootstrap_.host_of(rank)));
}

Peer& Peers::add(int rank) {
  const std::string text = bootstrap_.lookup(rank, key_);
  const size_t name_end = text.find('\0', sizeof(Card));
  Card card{.version = 0};
  if (name_end != std::string::npos) std::memcpy(&card, text.data(), sizeof card);
  if (card.version != protocol_version)
    fail(Fault::unavailable,
         "{} speaks version {} of Plumb's protocol and this rank version {}; install one Plumb on "
         "all hosts",
         describe(rank), card.version, protocol_version);
  const std::string provider = text.substr(sizeof card, name_end - sizeof card);
  const std::string address = text.substr(name_end + 1);
  if (provider != endpoint_.provider() || address.size() != endpoint_.address().size())
    fail(Fault::unavailable,
         "{} uses libfabric provider {} with {}-byte addresses, and this rank {} with {}; set "
         "PLUMB_OFI_PROVIDER and PLUMB_OFI_DOMAIN",
         describe(rank), printable(provider), address.size(), endpoint_.provider(),
         endpoint_.address().size());
  return peers_[rank] = {.rank = rank, .address = endpoint_.add_peer(address), .job = card.job};
}

}  // namespace plumb::ofi
