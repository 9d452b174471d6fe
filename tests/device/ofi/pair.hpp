#pragma once

#include <gtest/gtest.h>

#include <barrier>
#include <future>
#include <map>
#include <mutex>

#include "device/core/error.hpp"
#include "device/transport/network.hpp"

namespace plumb::ofi {

extern "C" OpenNetwork plumb_open_ofi;

// What the launcher of a two-rank job would hold.
struct Launcher {
  std::mutex mutex;
  std::map<int, std::string> cards;
  std::map<int, std::string> interfaces;
  std::barrier<> fence{2};
};

// One rank, on a pretend host of its own, with a record of what has reached it.
class Host final : public Bootstrap, public PacketSink {
 public:
  Host(Launcher& launcher, int rank)
      : launcher_(launcher),
        identity_{.job = make_ref<Job>(7, 2, 1), .rank = rank},
        directory_(identity_.job, rank) {}

  void open(const Settings& settings) {
    plumb_open_ofi(settings, *this, directory_, ledger, 0, transport);
  }
  Link& link() {
    if (!link_) link_ = transport->connect(ProcessId{1 - identity_.rank});
    return *link_;
  }
  void close() {
    link_.reset();
    transport.reset();
  }
  bool send(int tag, const std::string& text) {
    return link().try_send({.length = static_cast<uint32_t>(text.size()), .tag = tag},
                           {text.data(), text.size()});
  }
  void poll() {
    transport->keep_alive();
    if (!transport->poll(*this)) std::this_thread::yield();
  }

  const Identity& identity() const override { return identity_; }
  void publish(std::string_view key, std::string_view value) override {
    const std::lock_guard guard(launcher_.mutex);
    store_for(key)[identity_.rank] = value;
  }
  void fence() override { launcher_.fence.arrive_and_wait(); }
  std::string lookup(int rank, std::string_view key) override {
    const std::lock_guard guard(launcher_.mutex);
    return store_for(key).at(rank);
  }
  std::string host_of(int rank) override { return fmt::format("host{}", rank); }

  void receive(ProcessId, const Packet& packet) override {
    packets.emplace_back(
        packet.header.tag,
        std::string(reinterpret_cast<const char*>(packet.payload), packet.header.length));
  }
  void read_finished(uint64_t token, bool succeeded) override { reads[token] = succeeded; }

  Ledger ledger;
  std::vector<std::pair<int, std::string>> packets;
  std::map<uint64_t, bool> reads;

 private:
  std::map<int, std::string>& store_for(std::string_view key) {
    return key == "interfaces" ? launcher_.interfaces : launcher_.cards;
  }

  Launcher& launcher_;
  Identity identity_;
  Directory directory_;

 public:
  std::unique_ptr<Transport> transport;

 private:
  std::unique_ptr<Link> link_;
};

inline Settings on_loopback(const char* provider) {
  return Settings().set("PLUMB_OFI_DOMAIN", "lo").set("PLUMB_OFI_PROVIDER", provider);
}

// Two ranks of one job, over the loopback interface.
struct Pair {
  explicit Pair(const Settings& settings) {
    on_both([&](Host& host) { host.open(settings); });
  }
  ~Pair() {
    for (Host* host : {&first, &second}) {
      host->close();
      EXPECT_TRUE(host->ledger.is_zero()) << host->ledger.describe();
    }
  }

  void on_both(const std::function<void(Host&)>& collective) {
    auto other = std::async(std::launch::async, [&] { collective(second); });
    collective(first);
    other.get();
  }
  void poll_until(const std::function<bool()>& done) {
    while (!done()) {
      first.poll();
      second.poll();
    }
  }

  Launcher launcher;
  Host first{launcher, 0};
  Host second{launcher, 1};
};

// The message of the Error that `call` throws.
inline std::string failure_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no failure";
}

}  // namespace plumb::ofi

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
