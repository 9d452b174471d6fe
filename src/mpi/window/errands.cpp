#include "src/mpi/window/errands.hpp"

#include <sched.h>

#include <mutex>

namespace plumb::mpi {
namespace {

// About what it costs the origin to do the access itself.
constexpr int64_t offer_nanoseconds = 4000;

}  // namespace

Errands::Errands(ControlChannel channel, const NodeArea& area)
    : channel_(channel), area_(area), task_(serve()) {
  task_.start();
}

Task Errands::serve() {
  std::atomic<uint64_t>& seen = area_[channel_.rank()].notices_seen;
  Receive notice;
  for (;;) {
    channel_.start(notice, any_source, ControlChannel::notice_tag);
    co_await notice.done;
    Errand& errand = area_[notice.arrival().source].errand;
    uint32_t offered = Errand::offered + channel_.rank();
    if (errand.state.compare_exchange_strong(offered, Errand::taken)) run(errand);
    // After the attempt, so that an origin that withdrew in time sees this count move.
    seen.store(seen.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
}

void Errands::run(Errand& errand) {
  const Action action = errand.action;
  const Buffer memory(displace(area_.base_of(channel_.rank()), errand.offset), errand.bytes);
  const Buffer operand(errand.data, action.operand_bytes(errand.bytes));
  const Buffer result(errand.data, action.fetches() ? errand.bytes : 0);
  {
    const std::lock_guard guard(area_[channel_.rank()].guard);
    perform(action, memory, operand, result);
  }
  errand.state.store(Errand::closed, std::memory_order_release);
}

bool Errands::notify(int rank) {
  peers_.resize(channel_.size());
  if (!channel_.try_send(rank, ControlChannel::notice_tag)) return false;
  ++peers_[rank].notices_sent;
  return true;
}

bool Errands::offer(const Access& access) {
  Errand& errand = area_[channel_.rank()].errand;
  const size_t bytes = access.place.bytes;
  if (offering_ || access.place.layout || bytes > sizeof errand.data) return false;
  peers_.resize(channel_.size());
  if (uint64_t& absent_at = peers_[access.target].absent_at; absent_at != UINT64_MAX) {
    if (area_[access.target].notices_seen.load(std::memory_order_relaxed) == absent_at)
      return false;
    absent_at = UINT64_MAX;
  }

  errand.action = access.action;
  errand.bytes = bytes;
  errand.offset = access.place.offset;
  access.operand.pack(0, {errand.data, access.operand.bytes()});
  errand.state.store(Errand::offered + access.target, std::memory_order_release);
  offering_ = true;
  const bool done = await_target(errand, access.target);
  offering_ = false;
  if (done) access.result.unpack(0, {errand.data, access.result.bytes()});
  return done;
}

bool Errands::await_target(Errand& errand, int target) {
  const auto closed = [&] {
    return errand.state.load(std::memory_order_acquire) == Errand::closed;
  };
  const bool notified = notify(target);
  if (notified) {
    // The target may be waiting for an errand of its own here.
    for (const int64_t end = now_nanoseconds() + offer_nanoseconds; now_nanoseconds() < end;) {
      channel_.progress().advance();
      if (closed()) return true;
    }
  }
  const uint64_t seen = area_[target].notices_seen.load();
  uint32_t offered = Errand::offered + target;
  if (errand.state.compare_exchange_strong(offered, Errand::closed)) {
    if (notified) peers_[target].absent_at = seen;
    return false;
  }
  while (!closed()) sched_yield();
  return true;
}

void Errands::close(Comm& comm) {
  for (size_t rank = 0; rank < peers_.size(); ++rank)
    if (const uint64_t sent = peers_[rank].notices_sent)
      area_[static_cast<int>(rank)].notices_sent += sent;
  wait_for_all(comm);
  const Berth& own = area_[channel_.rank()];
  channel_.progress().wait_until([&] { return own.notices_seen == own.notices_sent; });
}

}  // namespace plumb::mpi
