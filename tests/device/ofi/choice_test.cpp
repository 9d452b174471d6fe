// The descriptions of tcp and net are as libfabric 1.17 gives them. The others follow its manual
// pages, since no such device was at hand.
#include "device/transport/ofi/choice.hpp"

#include <gtest/gtest.h>

#include <map>

#include "device/transport/fabric_variables.hpp"

namespace plumb::ofi {
namespace {

IpAddress ip(const char* text) { return parse_address(text).value(); }

// A host, as libfabric and the kernel describe it.
struct Machine {
  Machine() { add_interface("lo", "127.0.0.1", "127.0.0.1"); }

  // `peers` is what another node has on its interface of that name.
  Machine& add_interface(const char* name, const char* own, const char* peers,
                         int64_t megabits = 0) {
    surroundings.interfaces.push_back({name, ip(own), 120, megabits});
    surroundings.peers_addresses.push_back(ip(peers));
    for (const char* provider : {"udp;ofi_rxd", "net", "tcp;ofi_rxm", "sockets"})
      offers.push_back({.provider = provider, .domain = name, .address = ip(own)});
    return *this;
  }
  Machine& add(Offer offer) {
    offers.push_back(std::move(offer));
    return *this;
  }
  std::string choice(int place = 0, const char* domain = "") {
    surroundings.place = place;
    const std::optional<size_t> index = choose_offer(offers, domain, surroundings);
    if (!index) return "none";
    const Offer& offer = offers[*index];
    return (offer.fabric.empty() ? offer.provider : offer.fabric) + " " + offer.domain;
  }

  std::vector<Offer> offers;
  Surroundings surroundings;
};

Machine on_ethernet() { return Machine().add_interface("eth0", "10.0.0.1", "10.0.0.2"); }

TEST(Choice, WithoutAFabricItIsTcpAndNotTheLoopbackInterface) {
  EXPECT_EQ(on_ethernet().choice(), "tcp;ofi_rxm eth0");
  EXPECT_EQ(on_ethernet().choice(0, "lo"), "tcp;ofi_rxm lo");
  EXPECT_EQ(on_ethernet().choice(0, "eth1"), "none");
}

TEST(Choice, EfaIsTakenWithoutTheFabricWhoseSendsAreShort) {
  Machine machine = on_ethernet();
  for (const char* fabric : {"efa-direct", "efa"})
    machine.add({"efa", fabric, "rdmap16s27-rdm", 1 << 30, {}, "rdmap16s27"});
  EXPECT_EQ(machine.choice(), "efa rdmap16s27-rdm");
  EXPECT_EQ(machine.choice(0, "rdmap16s27"), "efa rdmap16s27-rdm");
}

TEST(Choice, AFabricThatIsDownOrTakesNoWholeFrameIsPassedOver) {
  Machine machine = on_ethernet();
  machine.add({.provider = "opx", .domain = "hfi1_0", .is_down = true});
  machine.add({.provider = "verbs;ofi_rxd", .domain = "mlx5_0-dgram", .largest_message = 4096});
  EXPECT_EQ(machine.choice(), "tcp;ofi_rxm eth0");
  EXPECT_EQ(machine.add({.provider = "opx", .domain = "hfi1_1"}).choice(), "opx hfi1_1");
}

TEST(Choice, RanksTakeTheNearestDevicesEvenlyHoweverTheyWereDealt) {
  Machine machine = on_ethernet();
  for (const char* domain : {"cxi0", "cxi1", "cxi2", "cxi3"})
    machine.add({.provider = "cxi", .domain = domain});
  const auto shares = [&](const std::function<int(int)>& package_of) {
    std::map<std::string, int> counts;
    for (int place = 0; place < 64; ++place) {
      const auto package = [](const std::string& name) { return (name.back() - '0') / 2; };
      machine.surroundings.nearness = [&](const Offer& offer) {
        return package(offer.domain) == package_of(place) ? 1 : 0;
      };
      EXPECT_EQ(package(machine.choice(place)), package_of(place));
      ++counts[machine.choice(place)];
    }
    return counts;
  };
  const std::map<std::string, int> even{
      {"cxi cxi0", 16}, {"cxi cxi1", 16}, {"cxi cxi2", 16}, {"cxi cxi3", 16}};
  EXPECT_EQ(shares([](int place) { return place / 32; }), even);
  EXPECT_EQ(shares([](int place) { return place % 2; }), even);
}

TEST(Choice, AnInterfaceThatCannotReachThePeersIsPassedOver) {
  const auto beside = [](const char* name, const char* own, const char* peers, const char* far) {
    return Machine()
        .add_interface(name, own, peers)
        .add_interface("eth1", "10.0.0.1", far)
        .choice();
  };
  for (const char* far : {"10.0.0.2", "10.0.7.2"}) {
    EXPECT_EQ(beside("bridge", "172.17.0.1", "172.17.0.1", far), "tcp;ofi_rxm eth1");
    EXPECT_EQ(beside("docker0", "172.17.0.1", "172.17.0.2", far), "tcp;ofi_rxm eth1");
    EXPECT_EQ(beside("eth0", "fe80::1", "fe80::2", far), "tcp;ofi_rxm eth1");
  }
  EXPECT_EQ(beside("eth0", "10.1.1.1", "10.1.2.1", "10.0.0.2"), "tcp;ofi_rxm eth1");
}

TEST(Choice, OnlyTheFastestInterfacesAreShared) {
  Machine machine;
  machine.add_interface("eth0", "10.0.0.1", "10.0.0.2", 1000)
      .add_interface("ib0", "10.0.1.1", "10.0.1.2", 100000)
      .add_interface("ib1", "10.0.2.1", "10.0.2.2", 100000);
  EXPECT_EQ(machine.choice(0), "tcp;ofi_rxm ib0");
  EXPECT_EQ(machine.choice(1), "tcp;ofi_rxm ib1");
  machine.surroundings.interfaces.back().filters_paths = true;
  EXPECT_EQ(machine.choice(1), "tcp;ofi_rxm ib0");
}

TEST(Choice, VerbsStaysWithinOneNetwork) {
  Machine machine;
  for (const auto& [domain, interface, own, peers] :
       {std::tuple{"mlx5_0", "ib0", "10.0.2.1", "10.0.2.2"},
        {"mlx5_1", "ib1", "10.0.1.1", "10.0.1.2"},
        {"mlx5_2", "ib2", "10.0.1.3", "10.0.1.4"}})
    machine.add_interface(interface, own, peers)
        .add({.provider = "verbs;ofi_rxm", .domain = domain, .address = ip(own)});
  EXPECT_EQ(machine.choice(0), "verbs;ofi_rxm mlx5_1");
  EXPECT_EQ(machine.choice(1), "verbs;ofi_rxm mlx5_2");
  EXPECT_EQ(machine.choice(0, "ib0"), "verbs;ofi_rxm mlx5_0");
}

std::string value_of(std::string_view name, const Variables& variables) {
  for (const auto& [key, value] : variables)
    if (key == name) return value;
  return "unset";
}

TEST(FabricVariables, TheTuningForSocketsIsKeptFromRdmaProviders) {
  for (const char* name : {"FI_MR_CACHE_MAX_COUNT", "FI_OFI_RXM_BUFFER_SIZE"}) {
    EXPECT_NE(value_of(name, fabric_variables("", false, 2, 1)), "unset");
    EXPECT_NE(value_of(name, fabric_variables("tcp;ofi_rxm", true, 2, 1)), "unset");
    for (const char* provider : {"", "^tcp", "verbs;ofi_rxm", "cxi"})
      EXPECT_EQ(value_of(name, fabric_variables(provider, true, 2, 1)), "unset");
  }
}

TEST(FabricVariables, TheUniverseAndTheKeyAreTheJobs) {
  EXPECT_EQ(value_of("FI_UNIVERSE_SIZE", fabric_variables("", true, 5000, 1)), "5000");
  EXPECT_EQ(value_of("FI_OFI_RXM_USE_SRX", fabric_variables("", true, 100000, 1)), "1");
  const std::string key = value_of("FI_OPX_UUID", fabric_variables("", true, 2, 1));
  EXPECT_EQ(key.size(), 32U);
  EXPECT_NE(key, value_of("FI_OPX_UUID", fabric_variables("", true, 2, 2)));
}

}  // namespace
}  // namespace plumb::ofi
