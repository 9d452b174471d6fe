#include "device/transport/ofi/choice.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <set>

#include "device/transport/ofi/frame.hpp"

namespace plumb::ofi {
namespace {

// Best first. `net` follows `tcp` because it leaks with each connection.
constexpr std::string_view socket_providers[] = {"tcp",         "tcp;ofi_rxm", "net",
                                                 "net;ofi_rxm", "sockets",     "udp;ofi_rxd"};

bool is_version_4(const IpAddress& address) {
  return std::count(address.begin(), address.begin() + 10, 0) == 10 && address[10] == 0xff;
}

IpAddress network_of(IpAddress address, int prefix_bits) {
  for (int bit = prefix_bits; bit < 128; ++bit) address[bit / 8] &= ~(0x80 >> bit % 8);
  return address;
}

// The names that container engines and hypervisors give their bridges.
bool is_private_bridge(std::string_view name) {
  constexpr std::string_view starts[] = {"docker", "br-",     "virbr", "lxcbr", "lxdbr",
                                         "podman", "flannel", "cni",   "cali",  "vboxnet"};
  return std::ranges::any_of(starts, [&](std::string_view one) { return name.starts_with(one); });
}

enum class Reach {
  // The other node has another address in the same network, or the provider needs none.
  direct,
  routed,
  // The other node has this very address, as each host's docker0 has; or it is no more than local.
  none
};

struct Candidate {
  size_t index;
  const Offer* offer;
  Interface interface;
  Reach reach = Reach::direct;

  IpAddress network() const { return network_of(interface.address, interface.prefix_bits); }
};

Candidate candidate_for(size_t index, const Offer& offer, const Surroundings& surroundings) {
  Candidate candidate{index, &offer, {.name = offer.domain}};
  if (!offer.address) return candidate;
  candidate.interface.address = *offer.address;
  for (const Interface& interface : surroundings.interfaces)
    if (interface.address == *offer.address) candidate.interface = interface;

  const std::vector<IpAddress>& theirs = surroundings.peers_addresses;
  const bool is_link_local = (*offer.address)[0] == 0xfe && ((*offer.address)[1] & 0xc0) == 0x80;
  const auto is_beside = [&](const IpAddress& other) {
    return network_of(other, candidate.interface.prefix_bits) == candidate.network();
  };
  candidate.reach = is_link_local || std::ranges::count(theirs, *offer.address) != 0 ? Reach::none
                    : std::ranges::any_of(theirs, is_beside)                         ? Reach::direct
                                                             : Reach::routed;
  return candidate;
}

template <class Key>
void keep_least(std::vector<Candidate>& candidates, Key key_of) {
  auto least = key_of(candidates[0]);
  for (const Candidate& candidate : candidates) least = std::min(least, key_of(candidate));
  std::erase_if(candidates, [&](const Candidate& one) { return key_of(one) != least; });
}

// Fabrics come first, in libfabric's own order.
void keep_best_provider(std::vector<Candidate>& candidates) {
  keep_least(candidates, [](const Candidate& one) {
    const auto* found = std::ranges::find(socket_providers, one.offer->provider);
    const int64_t place = found == std::end(socket_providers) ? -1 : found - socket_providers;
    return std::pair(one.offer->domain == "lo", place);
  });
  const std::string provider = candidates[0].offer->provider;
  std::erase_if(candidates, [&](const Candidate& one) { return one.offer->provider != provider; });
}

// Ranks that take different devices must still reach each other.
void keep_reachable(std::vector<Candidate>& candidates) {
  keep_least(candidates, [](const Candidate& one) {
    return std::tuple(one.reach == Reach::none, is_private_bridge(one.interface.name), one.reach,
                      !is_version_4(one.interface.address), -one.interface.megabits);
  });
  if (candidates[0].reach != Reach::direct) return candidates.resize(1);
  const bool crosses_networks =
      runs_over_sockets(candidates[0].offer->provider) &&
      std::ranges::none_of(candidates, [](const auto& one) { return one.interface.filters_paths; });
  if (!crosses_networks) keep_least(candidates, [](const Candidate& one) { return one.network(); });
}

// The sum of the number's digits in that base. Unlike the last digit alone, it is spread evenly
// over every second or fourth rank too, which is what one package has of ranks dealt round
// packages.
size_t turn_of(size_t number, size_t devices) {
  size_t sum = 0;
  for (; number != 0 && devices > 1; number /= devices) sum += number % devices;
  return sum;
}

}  // namespace

std::optional<IpAddress> parse_address(const std::string& text) {
  IpAddress address{};
  const std::string long_form = text.find(':') == std::string::npos ? "::ffff:" + text : text;
  if (inet_pton(AF_INET6, long_form.c_str(), address.data()) != 1) return std::nullopt;
  return address;
}

bool runs_over_sockets(std::string_view provider) {
  return std::ranges::count(socket_providers, provider) != 0;
}

// efa-direct sends only about 8 KiB at a time, although it states the limit of its reads.
bool is_usable(const Offer& offer) {
  return offer.largest_message >= largest_frame && offer.fabric != "efa-direct" && !offer.is_down;
}

std::optional<size_t> choose_offer(std::span<const Offer> offers, std::string_view domain,
                                   const Surroundings& surroundings) {
  std::vector<Candidate> candidates;
  for (size_t index = 0; index < offers.size(); ++index) {
    const Offer& offer = offers[index];
    Candidate candidate = candidate_for(index, offer, surroundings);
    if (is_usable(offer) && (domain.empty() || domain == offer.domain || domain == offer.device ||
                             domain == candidate.interface.name))
      candidates.push_back(std::move(candidate));
  }
  if (candidates.empty()) return std::nullopt;
  keep_best_provider(candidates);
  keep_reachable(candidates);

  // A device may be offered several times, and the first is its provider's choice.
  std::vector<Candidate> devices;
  std::set<std::string_view> seen;
  for (const Candidate& candidate : candidates)
    if (seen.insert(candidate.offer->domain).second) devices.push_back(candidate);
  if (devices.size() > 1 && surroundings.nearness)
    keep_least(devices, [&](const Candidate& one) { return -surroundings.nearness(*one.offer); });
  const size_t turn = turn_of(surroundings.place, devices.size()) + surroundings.shard;
  return devices[turn % devices.size()].index;
}

}  // namespace plumb::ofi
