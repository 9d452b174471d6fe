// The `ofi` transport: an Engine, as the message layer sees it.
#include <map>

#include "device/platform/file_descriptor.hpp"
#include "device/platform/pages.hpp"
#include "device/transport/network.hpp"
#include "device/transport/ofi/engine.hpp"

namespace plumb::ofi {
namespace {

constexpr int64_t microsecond = 1000;
constexpr int64_t millisecond = 1000 * microsecond;

class OfiTransport final : public Transport {
 public:
  OfiTransport(const Settings& settings, Bootstrap& bootstrap, const Directory& directory,
               Ledger& ledger, int shard)
      : directory_(directory), engine_(settings, bootstrap, ledger, shard) {}

  std::string_view name() const override { return "ofi"; }
  Account account() const override;
  bool reaches(ProcessId process) const override { return directory_.in_own_job(process); }
  std::unique_ptr<Link> connect(ProcessId process) override;
  bool poll(PacketSink& sink) override;
  // Providers have no wait that a futex could join, so a sleeping rank must keep looking.
  int64_t longest_sleep_nanoseconds() const override {
    return is_busy() ? 20 * microsecond : 500 * microsecond;
  }
  int64_t longest_neglect_nanoseconds() const override {
    return is_busy() || is_leaving_ ? 500 * microsecond : 50 * millisecond;
  }
  void keep_alive() override;
  bool shut_down() override;

 private:
  friend class OfiLink;
  bool is_busy() const { return exposures_ != 0 || engine_.busy(); }
  void check_engine() const {
    if (!engine_.failure().empty()) [[unlikely]]
      throw Error(engine_.fault(), engine_.failure());
  }

  const Directory& directory_;
  Engine engine_;
  size_t exposures_ = 0;
  bool is_leaving_ = false;
  bool must_reserve_descriptors_ = false;
};

class OfiLink final : public Link, RemoteMemory {
 public:
  OfiLink(OfiTransport& transport, Peer& peer) : transport_(transport), peer_(peer) {
    max_payload_ = largest_payload;
    memory_ = this;
  }
  ~OfiLink() override {
    transport_.exposures_ -= exposed_.size();
    exposed_.clear();
  }

  bool try_send(const Header& header, const Buffer& payload) override {
    return transport_.engine_.try_send(peer_, header, payload);
  }

  bool expose(const void* data, size_t bytes, RemoteBuffer& exposed) override {
    // A TCP provider that meets a bad address tells neither end, and falls silent.
    read_each_page({static_cast<const std::byte*>(data), bytes});
    std::unique_ptr<Region> region =
        transport_.engine_.endpoint().register_memory(data, bytes, FI_REMOTE_READ);
    if (!region) return false;
    exposed = region->remote();
    exposed_.emplace(std::pair(exposed.key, exposed.address), std::move(region));
    ++transport_.exposures_;
    return true;
  }

  void withdraw(const RemoteBuffer& exposed) override {
    const auto found = exposed_.find({exposed.key, exposed.address});
    if (found == exposed_.end()) return;
    exposed_.erase(found);
    --transport_.exposures_;
  }

  void start_read(const RemoteBuffer& from, std::span<std::byte> into, ReadObserver& observer,
                  uint64_t token) override {
    if (!transport_.engine_.read(peer_, from, into, token)) observer.read_finished(token, false);
  }

 private:
  OfiTransport& transport_;
  Peer& peer_;
  // By key and address. A provider that caches registrations gives the same pair twice.
  std::multimap<std::pair<uint64_t, uint64_t>, std::unique_ptr<Region>> exposed_;
};

Transport::Account OfiTransport::account() const {
  const Endpoint& endpoint = engine_.endpoint();
  Account account{fmt::format("libfabric {}.{}, provider {}, device {}", FI_MAJOR(fi_version()),
                              FI_MINOR(fi_version()), endpoint.provider(), endpoint.domain())};
  if (runs_over_sockets(endpoint.provider()))
    account.fallbacks.emplace_back(
        "the network is used through sockets, without RDMA; `plumb info` lists the providers");
  return account;
}

std::unique_ptr<Link> OfiTransport::connect(ProcessId process) {
  reserve_standard_descriptors();
  return std::make_unique<OfiLink>(*this, engine_.peer(static_cast<int>(process)));
}

bool OfiTransport::poll(PacketSink& sink) {
  // A provider may accept a connection at any time. The helper must not do this: it could come
  // between the application's `close(1)` and the `open` that is to take its place.
  if (must_reserve_descriptors_ && !sink.is_helper()) [[unlikely]] {
    must_reserve_descriptors_ = false;
    reserve_standard_descriptors();
  }
  const bool moved = engine_.advance(&sink);
  check_engine();
  return moved;
}

void OfiTransport::keep_alive() {
  must_reserve_descriptors_ = true;
  engine_.keep_alive();
  check_engine();
}

// No exchange of frames can tell both ends that it is safe to close, so the launcher does: past its
// fence, no rank waits for a packet.
bool OfiTransport::shut_down() {
  is_leaving_ = true;
  engine_.expect_departures();
  return false;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] DescribeNetworks plumb_describe_ofi;
void plumb_describe_ofi(const Settings& settings, std::string& text) {
  text = describe_providers(settings);
}

extern "C" [[gnu::visibility("default")]] OpenNetwork plumb_open_ofi;
void plumb_open_ofi(const Settings& settings, Bootstrap& bootstrap, const Directory& directory,
                    Ledger& ledger, int shard, std::unique_ptr<Transport>& opened) {
  opened = std::make_unique<OfiTransport>(settings, bootstrap, directory, ledger, shard);
}

}  // namespace plumb::ofi
