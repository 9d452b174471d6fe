#include "src/mpi/window/delegations.hpp"

#include <sched.h>

#include "device/data/layout_codec.hpp"
#include "device/platform/clock.hpp"
#include "device/platform/processor.hpp"
#include "src/mpi/window/path.hpp"

namespace plumb::mpi {
namespace {

// Small enough that the target works on one while the origin fills the next.
constexpr size_t delegation_bytes = 32 * whole_elements;
constexpr size_t queue_bytes = sizeof(DelegationQueue::data);
// Short delegations that follow each other share a notice, up to so many.
constexpr size_t longest_short_delegation = 2048;
constexpr uint64_t most_for_a_notice = 16;
constexpr int turns_between_clocks = 32;
// A wait that has lasted so long lets other processes and threads run.
constexpr int64_t spinning_nanoseconds = 10'000;

size_t whole_lines(size_t bytes) { return (bytes + line_bytes - 1) / line_bytes * line_bytes; }

}  // namespace

bool Delegations::is_absent(Peer& peer, int target) {
  if (peer.absent_at == none) return false;
  if (area_[target].notices_seen.load(std::memory_order_relaxed) == peer.absent_at) return true;
  peer.absent_at = none;
  return false;
}

size_t Delegations::offer(const Access& access) {
  if (peers_.empty()) {
    pending_.resize(DelegationQueue::length);
    peers_.resize(channel_.size());
  }
  const Ref<const Description> description =
      access.place.layout ? describe(*access.place.layout) : nullptr;
  Peer& peer = peers_[access.target];
  size_t done = 0;
  do {
    const size_t bytes = std::min(delegation_bytes, access.place.bytes - done);
    post(access, done, bytes, description);
    done += bytes;
    if (is_absent(peer, access.target)) break;
    if (next_ - oldest_ == 1 || bytes > longest_short_delegation ||
        next_ - peer.unannounced.first >= most_for_a_notice)
      announce(access.target);
  } while (done < access.place.bytes);
  if (peer.unannounced.end != 0 && !linked()) channel_.scheduler().defer(*this);
  return done;
}

// What a burst has left over goes when the origin next waits for anything, even without a flush.
void Delegations::run() {
  for (uint64_t serial = oldest_; serial != next_; ++serial) {
    if (is_over(serial)) continue;
    const int target = pending(serial).target;
    Peer& peer = peers_[target];
    if (peer.unannounced.end != 0 && (is_absent(peer, target) || !announce(target)))
      withdraw(target);
  }
}

Ref<const Delegations::Description> Delegations::describe(const Layout& layout) {
  constexpr size_t most_kept = 64;
  if (const auto kept = descriptions_.find(&layout); kept != descriptions_.end())
    return kept->second;
  const Ref<Description> description = make_ref<Description>();
  description->layout = Ref<const Layout>(&layout);
  description->number = descriptions_made_++;
  encode_layout(layout, description->bytes);
  if (descriptions_.size() == most_kept) descriptions_.clear();
  return descriptions_[&layout] = description;
}

// For one more delegation. An empty queue starts its data afresh, so that few pages are ever
// touched.
std::byte* Delegations::make_room(size_t bytes) {
  for (;; await(oldest_)) {
    if (oldest_ == next_) data_start_ = data_end_ = 0;
    const size_t left = queue_bytes - data_end_ % queue_bytes;
    const uint64_t start = data_end_ + (bytes > left ? left : 0);
    if (next_ - oldest_ == DelegationQueue::length || start + bytes - data_start_ > queue_bytes)
      continue;
    data_end_ = start + bytes;
    return queue().data + start % queue_bytes;
  }
}

void Delegations::post(const Access& access, size_t skipped, size_t bytes,
                       const Ref<const Description>& description) {
  const Buffer operand = access.operand_piece(skipped, bytes);
  const size_t needed = std::max(bytes, operand.bytes());
  const size_t data_bytes = needed > sizeof(Delegation::short_data) ? whole_lines(needed) : 0;
  const size_t described =
      description && description->bytes.size() <= DelegationLayout::longest_short
          ? description->bytes.size()
          : 0;
  std::byte* room =
      make_room(data_bytes + (description ? whole_lines(sizeof(DelegationLayout) + described) : 0));

  const uint64_t serial = next_++;
  Delegation& delegation = queue()[serial];
  std::byte* data = data_bytes != 0 ? room : delegation.short_data;
  operand.pack(0, {data, operand.bytes()});
  delegation.layout_at = 0;
  if (description) {
    const DelegationLayout header{description->number,
                                  reinterpret_cast<uintptr_t>(description->bytes.data()),
                                  description->bytes.size()};
    std::memcpy(room + data_bytes, &header, sizeof header);
    std::memcpy(room + data_bytes + sizeof header, description->bytes.data(), described);
    delegation.layout_at = room + data_bytes - queue().at(0);
  }
  delegation.target.store(access.target, std::memory_order_relaxed);
  delegation.action = access.action;
  delegation.offset = access.place.offset;
  delegation.skipped = skipped;
  delegation.bytes = bytes;
  delegation.data_at = data - queue().at(0);
  delegation.state.store(Delegation::state_of(serial, Delegation::offered),
                         std::memory_order_release);

  if (next_ - oldest_ < DelegationQueue::length) prefetch_for_writing(&queue()[next_]);

  Pending& record = pending(serial);
  record.target = access.target;
  record.is_over = false;
  record.data_end = data_end_;
  record.data = data;
  record.description = description;
  record.result = access.result_piece(skipped, bytes);
  if (access.action.fetches()) {
    record.result_layout = Ref<const Layout>(access.result_layout);
    ++results_pending_;
  }
  DelegationRange& unannounced = peers_[access.target].unannounced;
  if (unannounced.end == 0)
    unannounced = {serial, 0, static_cast<uint32_t>(data - queue().at(0)),
                   static_cast<uint32_t>(data_bytes)};
  unannounced.end = next_;
}

// True if the target has been told of all its delegations.
bool Delegations::announce(int target) {
  DelegationRange& unannounced = peers_[target].unannounced;
  if (unannounced.end != 0 && notices_.send(target, Buffer::of(unannounced))) unannounced = {};
  return unannounced.end == 0;
}

void Delegations::settle_up_to(uint64_t end, int target) {
  if (linked()) {
    unlink();
    run();
  }
  if (next_ - oldest_ > 1 && results_pending_ == 0) glance_at_newest(target);
  for (uint64_t serial = oldest_; serial < end; ++serial)
    if (!is_over(serial) && (target == every_target || pending(serial).target == target))
      await(serial);
}

// To watch each delegation of a burst would take its line from the target while that works on it.
void Delegations::glance_at_newest(int target) {
  const uint64_t serial = next_ - 1;
  if (target != every_target && pending(serial).target != target) return;
  const uint64_t done = Delegation::state_of(serial, Delegation::done);
  for (int turn = 0; turn < turns_between_clocks && !is_over(serial); ++turn) {
    if (queue()[serial].state.load(std::memory_order_relaxed) >= done) break;
    channel_.progress().advance();
  }
  for (uint64_t older = oldest_; older < serial; ++older) __builtin_prefetch(&queue()[older]);
}

// The delegation is the oldest of its target's that is not over.
void Delegations::await(uint64_t serial) {
  const int target = pending(serial).target;
  const std::atomic<uint64_t>& state = queue()[serial].state;
  const auto phase = [&] { return state.load(std::memory_order_acquire) % Delegation::phases; };
  for (int64_t since = 0, waited = 0; !is_over(serial);) {
    if (phase() == Delegation::offered) {
      if (is_absent(peers_[target], target) || !announce(target)) return withdraw(target);
      if (waited != 0 && waited > patience_for(serial)) {
        // The notice has yet to be counted, unless the delegation is taken after all.
        const uint64_t seen = area_[target].notices_seen.load();
        if (phase() != Delegation::offered) continue;
        peers_[target].absent_at = seen;
        return withdraw(target);
      }
    }
    // The target may be waiting for delegations of its own here, and other threads may end this
    // one.
    for (int turn = 0; turn < turns_between_clocks; ++turn) {
      if (phase() >= Delegation::done) return end(serial);
      channel_.progress().advance();
      if (is_over(serial)) return;
    }
    if (waited > spinning_nanoseconds) give_way(0);
    const int64_t now = now_nanoseconds();
    if (since == 0) since = now;
    waited = now - since;
  }
}

// As long as the origin would take to do it itself, and enough for the target to end another's.
int64_t Delegations::patience_for(uint64_t serial) {
  constexpr int64_t least_nanoseconds = 2000;
  const Delegation& delegation = queue()[serial];
  const Ref<const Description>& description = pending(serial).description;
  return least_nanoseconds + kernel_nanoseconds(delegation.action, delegation.bytes,
                                                description ? description->layout.get() : nullptr);
}

void Delegations::withdraw(int target) {
  const auto is_targets = [&](uint64_t serial) {
    return !is_over(serial) && pending(serial).target == target;
  };
  for (uint64_t serial = next_; serial-- != oldest_;) {
    uint64_t offered = Delegation::state_of(serial, Delegation::offered);
    if (is_targets(serial) && !queue()[serial].state.compare_exchange_strong(
                                  offered, Delegation::state_of(serial, Delegation::withdrawn)))
      break;
  }
  peers_[target].unannounced = {};

  // After a failure the rest are dropped, and their results are undefined.
  try {
    KernelBatch batch(channel_, target);
    for (uint64_t serial = oldest_; serial != next_; ++serial) {
      if (!is_targets(serial)) continue;
      const std::atomic<uint64_t>& state = queue()[serial].state;
      while (state.load(std::memory_order_acquire) % Delegation::phases == Delegation::taken)
        sched_yield();
      if (state.load() % Delegation::phases == Delegation::withdrawn) run_withdrawn(serial, batch);
    }
    batch.finish();
  } catch (...) {
    failures_.note(std::current_exception());
  }
  for (uint64_t serial = oldest_; serial != next_; ++serial)
    if (is_targets(serial)) end(serial);
}

void Delegations::run_withdrawn(uint64_t serial, KernelBatch& batch) {
  const Delegation& delegation = queue()[serial];
  const Pending& record = pending(serial);
  const Action action = delegation.action;
  std::byte* data = queue().at(delegation.data_at);
  if (!action.is_atomic() && !record.description) {
    const std::byte* there = delegation.piece_in(area_.address_of(record.target), nullptr).data();
    return batch.add(action.verb == Action::put, there, {data, delegation.bytes});
  }
  batch.finish();
  const Place place{delegation.offset, delegation.skipped + delegation.bytes,
                    record.description ? record.description->layout.get() : nullptr};
  access_by_kernel(
      channel_, area_,
      {action, record.target, place, Buffer(data, action.operand_bytes(delegation.bytes)),
       Buffer(data, action.fetches() ? delegation.bytes : 0)},
      delegation.skipped);
}

void Delegations::end(uint64_t serial) {
  Pending& record = pending(serial);
  if (queue()[serial].state.load(std::memory_order_relaxed) % Delegation::phases ==
      Delegation::failed) {
    try {
      raise(MPI_ERR_NO_MEM, "rank {} could not take in the access's target datatype",
            record.target);
    } catch (...) {
      failures_.note(std::current_exception());
    }
  }
  if (record.result.bytes() != 0) {
    record.result.unpack(0, {record.data, record.result.bytes()});
    record.result_layout = nullptr;
    --results_pending_;
  }
  record.description = nullptr;
  record.is_over = true;
  for (; oldest_ != next_ && pending(oldest_).is_over; ++oldest_)
    data_start_ = pending(oldest_).data_end;
}

}  // namespace plumb::mpi
