#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

// Which of libfabric's providers and devices a rank takes, as a pure function of their
// descriptions.
namespace plumb::ofi {

// IPv6, or IPv4 in IPv6's form.
using IpAddress = std::array<uint8_t, 16>;
std::optional<IpAddress> parse_address(const std::string& text);

// An address of a network interface.
struct Interface {
  std::string name;
  IpAddress address{};
  int prefix_bits = 128;
  // 0 if not known.
  int64_t megabits = 0;
  // The kernel drops what comes in on it from an address that is routed through another.
  bool filters_paths = false;
};

// One answer of fi_getinfo.
struct Offer {
  std::string provider;
  std::string fabric;
  std::string domain;
  uint64_t largest_message = UINT64_MAX;
  // For a provider that is addressed by IP.
  std::optional<IpAddress> address;
  // The system's name for the device, and its PCI address such as "0000:3b:00.0"; or empty.
  std::string device;
  std::string pci;
  bool is_down = false;
};

// Where a rank stands.
struct Surroundings {
  std::vector<Interface> interfaces;
  // All that one other node of the job has.
  std::vector<IpAddress> peers_addresses;
  // Which of its node's ranks it is, and which of its own endpoints this is.
  int place = 0;
  int shard = 0;
  // Greater for a device that is nearer to the rank's processors. Asked only to break a tie.
  std::function<int(const Offer&)> nearness;
};

bool runs_over_sockets(std::string_view provider);
// Whether Plumb's frames can go over it.
bool is_usable(const Offer& offer);

// The index of the offer to take, or nothing if none will do. `domain` is the user's wish, or
// empty.
std::optional<size_t> choose_offer(std::span<const Offer> offers, std::string_view domain,
                                   const Surroundings& surroundings);

}  // namespace plumb::ofi
