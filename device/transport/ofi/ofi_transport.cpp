// The `ofi` transport: an Engine, shared between the device and a thread that stands in for the
// device while the application is outside MPI.
#include <cstdio>
#include <map>
#include <mutex>
#include <optional>

#include "device/bootstrap/first_cause.hpp"
#include "device/platform/file_descriptor.hpp"
#include "device/platform/pages.hpp"
#include "device/transport/network.hpp"
#include "device/transport/ofi/engine.hpp"
#include "device/transport/ofi/ticker.hpp"

namespace plumb::ofi {
namespace {

constexpr int64_t microsecond = 1000;
constexpr int64_t millisecond = 1000 * microsecond;
constexpr int64_t idle_tick = 50 * millisecond;
constexpr int64_t busy_tick = 500 * microsecond;
// How long the stand-in leaves a failure for the device to report, before it ends the job itself.
constexpr int64_t failure_grace = 1000 * millisecond;

class OfiTransport final : public Transport {
 public:
  OfiTransport(const Settings& settings, Bootstrap& bootstrap, const Directory& directory,
               Ledger& ledger)
      : bootstrap_(bootstrap), directory_(directory), engine_(settings, bootstrap, ledger) {
    stand_in_.emplace([this] { return stand_in(); });
  }

  std::string_view name() const override { return "ofi"; }
  bool reaches(ProcessId process) const override { return directory_.in_own_job(process); }
  std::unique_ptr<Link> connect(ProcessId process) override;
  bool poll(PacketSink& sink) override;
  // Providers have no wait that a futex could join, so a sleeping rank must keep looking.
  int64_t longest_sleep_nanoseconds() const override {
    return busy_.load(std::memory_order_relaxed) ? 20 * microsecond : 500 * microsecond;
  }
  void shut_down(PacketSink& sink) override;

 private:
  friend class OfiLink;
  using Guard = std::lock_guard<std::recursive_mutex>;
  int64_t stand_in();

  Bootstrap& bootstrap_;
  const Directory& directory_;
  // Recursive, because a sink sends from inside a poll.
  std::recursive_mutex mutex_;
  Engine engine_;
  size_t exposures_ = 0;
  bool leaving_ = false;
  bool failure_told_ = false;
  int64_t failed_at_ = 0;
  int64_t last_activity_ = 0;
  // Set at each tick and cleared by each poll: found set, it shows that the device is away.
  std::atomic<bool> attention_due_{false};
  std::atomic<bool> busy_{false};
  std::optional<Ticker> stand_in_;
};

class OfiLink final : public Link, RemoteMemory {
 public:
  OfiLink(OfiTransport& transport, Peer& peer) : transport_(transport), peer_(peer) {
    max_payload_ = largest_payload;
    memory_ = this;
  }
  ~OfiLink() override {
    const OfiTransport::Guard guard(transport_.mutex_);
    transport_.exposures_ -= exposed_.size();
    exposed_.clear();
  }

  bool try_send(const Header& header, const Buffer& payload) override {
    const OfiTransport::Guard guard(transport_.mutex_);
    return transport_.engine_.try_send(peer_, header, payload);
  }

  bool expose(const void* data, size_t bytes, RemoteBuffer& exposed) override {
    // A TCP provider that meets a bad address tells neither end, and falls silent.
    read_each_page({static_cast<const std::byte*>(data), bytes});
    const OfiTransport::Guard guard(transport_.mutex_);
    std::unique_ptr<Region> region =
        transport_.engine_.endpoint().register_memory(data, bytes, FI_REMOTE_READ);
    if (!region) return false;
    exposed = region->remote();
    exposed_.emplace(std::pair(exposed.key, exposed.address), std::move(region));
    ++transport_.exposures_;
    return true;
  }

  void withdraw(const RemoteBuffer& exposed) override {
    const OfiTransport::Guard guard(transport_.mutex_);
    const auto found = exposed_.find({exposed.key, exposed.address});
    if (found == exposed_.end()) return;
    exposed_.erase(found);
    --transport_.exposures_;
  }

  void start_read(const RemoteBuffer& from, std::span<std::byte> into, ReadObserver& observer,
                  uint64_t token) override {
    const OfiTransport::Guard guard(transport_.mutex_);
    if (!transport_.engine_.read(peer_, from, into, token)) observer.read_finished(token, false);
  }

 private:
  OfiTransport& transport_;
  Peer& peer_;
  // By key and address. A provider that caches registrations gives the same pair twice.
  std::multimap<std::pair<uint64_t, uint64_t>, std::unique_ptr<Region>> exposed_;
};

std::unique_ptr<Link> OfiTransport::connect(ProcessId process) {
  reserve_standard_descriptors();
  const Guard guard(mutex_);
  return std::make_unique<OfiLink>(*this, engine_.peer(static_cast<int>(process)));
}

bool OfiTransport::poll(PacketSink& sink) {
  const Guard guard(mutex_);
  const bool due = attention_due_.load(std::memory_order_relaxed);
  if (due) {
    attention_due_.store(false, std::memory_order_relaxed);
    // A provider may accept a connection at any time. The stand-in must not do this: it could come
    // between the application's `close(1)` and the `open` that is to take its place.
    reserve_standard_descriptors();
  }
  const bool moved = due ? engine_.attend(&sink) : engine_.advance(&sink);
  if (!engine_.failure().empty()) [[unlikely]] {
    failure_told_ = true;
    throw Error(engine_.fault(), engine_.failure());
  }
  busy_.store(exposures_ != 0 || engine_.busy(), std::memory_order_relaxed);
  return moved;
}

int64_t OfiTransport::stand_in() {
  if (!attention_due_.exchange(true, std::memory_order_relaxed)) return idle_tick;
  const Guard guard(mutex_);
  const int64_t now = now_nanoseconds();
  try {
    if (engine_.attend(nullptr)) last_activity_ = now;
  } catch (const std::bad_alloc&) {
    return idle_tick;  // the frame waits where it is
  } catch (const Error& error) {
    engine_.note_failure(error.fault(), error.what());
  }
  if (!engine_.failure().empty() && !failure_told_) {
    if (failed_at_ == 0) failed_at_ = now;
    const bool has_other_cause = engine_.fault() == Fault::unreachable;
    if (now - failed_at_ >= (has_other_cause ? first_cause_nanoseconds : failure_grace)) {
      std::fprintf(stderr, "plumb: rank %d: %s\n", bootstrap_.identity().rank,
                   engine_.failure().c_str());
      bootstrap_.abort(1);
    }
  }
  const bool busy =
      leaving_ || exposures_ != 0 || engine_.busy() || now - last_activity_ < 4 * busy_tick;
  return busy ? busy_tick : idle_tick;
}

// No exchange of frames can tell both ends that it is safe to close, so the launcher does: past its
// fence, no rank waits for a packet. The stand-in keeps this rank's last ones moving meanwhile.
void OfiTransport::shut_down(PacketSink& /*sink*/) {
  {
    const Guard guard(mutex_);
    leaving_ = true;
    engine_.expect_departures();
    attention_due_ = true;
  }
  stand_in_->tick_now();
  bootstrap_.fence();
  stand_in_.reset();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] OpenNetwork plumb_open_ofi;
void plumb_open_ofi(const Settings& settings, Bootstrap& bootstrap, const Directory& directory,
                    Ledger& ledger, std::unique_ptr<Transport>& opened) {
  opened = std::make_unique<OfiTransport>(settings, bootstrap, directory, ledger);
}

}  // namespace plumb::ofi
