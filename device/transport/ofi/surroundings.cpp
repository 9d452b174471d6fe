#include "device/transport/ofi/surroundings.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "device/core/error.hpp"
#include "device/platform/topology.hpp"
#include "device/platform/whole_file.hpp"

namespace plumb::ofi {
namespace {

// 0 where the kernel has none.
int64_t kernels_number(const std::string& path) try {
  return std::max<int64_t>(std::atoll(read_whole_file(path, 1 << 16).c_str()), 0);
} catch (const Error&) {
  return 0;
}

// 1 is strict, and 2 loose. The greater of the two settings holds.
bool filters_paths(const std::string& name) {
  const auto setting = [](const std::string& scope) {
    return kernels_number("/proc/sys/net/ipv4/conf/" + scope + "/rp_filter");
  };
  return std::max(setting("all"), setting(name)) == 1;
}

std::vector<Interface> own_interfaces() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
  std::vector<Interface> interfaces;
  for (const ifaddrs* entry = first; entry; entry = entry->ifa_next) {
    const std::optional<IpAddress> address = address_in(entry->ifa_addr);
    const std::optional<IpAddress> mask = address_in(entry->ifa_netmask);
    if (!address || !mask || (entry->ifa_flags & IFF_UP) == 0) continue;
    // IPv4's form in IPv6 has 80 zero bits before its ones.
    int bits = entry->ifa_addr->sa_family == AF_INET ? 80 : 0;
    for (const uint8_t byte : *mask) bits += std::popcount(byte);
    const std::string name = entry->ifa_name;
    interfaces.push_back({name, *address, bits, kernels_number("/sys/class/net/" + name + "/speed"),
                          filters_paths(name)});
  }
  return interfaces;
}

}  // namespace

std::optional<IpAddress> address_in(const sockaddr* socket_address) {
  IpAddress address{};
  const int family = socket_address ? socket_address->sa_family : AF_UNSPEC;
  const auto* bytes = reinterpret_cast<const std::byte*>(socket_address);
  if (family == AF_INET6) {
    std::memcpy(address.data(), bytes + offsetof(sockaddr_in6, sin6_addr), 16);
  } else if (family == AF_INET) {
    address[10] = address[11] = 0xff;
    std::memcpy(&address[12], bytes + offsetof(sockaddr_in, sin_addr), 4);
  } else {
    return std::nullopt;
  }
  return address;
}

Surroundings own_surroundings() {
  // Finding the devices is slow, so it is left until it is asked for.
  const auto nearness = [topology = std::shared_ptr<Topology>()](const Offer& offer) mutable {
    if (!topology) topology = std::make_shared<Topology>(Topology::with_devices);
    return topology->nearness_of(offer.pci, offer.device.empty() ? offer.domain : offer.device);
  };
  return {.interfaces = own_interfaces(), .nearness = nearness};
}

// All nodes look to the first, and that one to the second, so only two ranks publish.
Surroundings survey_surroundings(Bootstrap& bootstrap, int shard) {
  constexpr std::string_view key = "interfaces";
  const Job& job = *bootstrap.identity().job;
  const int rank = bootstrap.identity().rank;
  const int node = job.node_of(rank);
  const std::vector<int> neighbours = job.ranks_on(node);
  Surroundings surroundings = own_surroundings();
  surroundings.place = static_cast<int>(std::ranges::find(neighbours, rank) - neighbours.begin());
  surroundings.shard = shard;

  if (shard == 0) {
    // The first byte is there because a launcher may lose an empty value.
    std::string text = "+";
    for (const Interface& interface : surroundings.interfaces)
      text.append(interface.address.begin(), interface.address.end());
    if (node <= 1 && surroundings.place == 0) bootstrap.publish(key, text);
    bootstrap.fence();
  }
  const std::string theirs = bootstrap.lookup(job.ranks_on(node == 0 ? 1 : 0).front(), key);
  for (size_t at = 1; at + sizeof(IpAddress) <= theirs.size(); at += sizeof(IpAddress))
    std::memcpy(surroundings.peers_addresses.emplace_back().data(), &theirs[at], sizeof(IpAddress));
  return surroundings;
}

}  // namespace plumb::ofi
