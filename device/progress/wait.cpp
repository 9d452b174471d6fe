#include <algorithm>

#include "device/platform/clock.hpp"
#include "device/platform/processor.hpp"
#include "device/progress/away.hpp"

namespace plumb {
namespace {

constexpr int64_t longest_spin = 50'000;
constexpr int64_t longest_sleep = 50'000'000;
// A parked thread wakes by itself only in case the thread on watch is held up in a callback.
constexpr int64_t longest_parking = 1'000'000'000;
constexpr int64_t shortest_nap = 50'000;
constexpr int64_t longest_nap = 2'000'000;
// Where ranks share cores, a peer that has been silent for less is just waiting for its turn.
constexpr int64_t silence_on_shared_cores = 20'000'000;

}  // namespace

Progress::Wait::Wait(Progress& progress)
    : progress_(progress),
      calls_at_start_(progress.calls_polled_for()),
      pieces_seen_(progress.messenger_.pieces_moved()) {
  progress.count_call();
  if (progress.group_.helper.is_running()) {
    progress.note_return();
    has_disarmed_helper_ = progress.group_.helper.note_wait();
  }
  progress.presence_->work.store(Presence::attended, std::memory_order_relaxed);
  ++progress.waits_;
}

Progress::Wait::~Wait() {
  ProgressGroup& group = progress_.group_;
  progress_.set_idle(false);
  if (has_slept_) [[unlikely]] {
    group.sleepers.leave(is_on_watch_, *group.doorbell);
    if (stalled_ && group.observer) group.observer->resumed();
  }
  if (group.main->others_ && group.helper.is_running()) [[unlikely]]
    progress_.leave_other_shards(has_disarmed_helper_);
  if (--progress_.waits_ != 0 || !progress_.has_work_under_way()) return;
  // Blocking calls leave nothing behind, but for a reply that found its link full.
  if (group.helper.is_running() ||
      (progress_.messenger_.has_backlog() && group.lock.is_whole_held()))
    progress_.leave_work();
  else
    progress_.presence_->work.store(Presence::left_without_helper, std::memory_order_relaxed);
}

bool Progress::Wait::step() {
  // Said afresh after each round that moved, since that may have ended a sleep.
  if (idle_rounds_ == 0) progress_.set_idle(true);
  if (progress_.messenger_.has_starved_senders()) [[unlikely]]
    progress_.relieve_when_due();
  if (!progress_.advance()) return rest();
  note_movement();
  if (progress_.is_contended()) progress_.yield();
  return true;
}

void Progress::Wait::note_movement() {
  idle_rounds_ = 0;
  yields_ = 0;
  idle_since_ = 0;
  has_summoned_ = false;
  is_ready_to_sleep_ = false;
  if (!is_overtaken() && nap_ == 0) [[likely]]
    return;
  // A large message wants steady polling, which the other threads may not give it.
  const uint64_t pieces = progress_.messenger_.pieces_moved();
  if (std::exchange(pieces_seen_, pieces) == pieces) return;
  calls_at_start_ = progress_.calls_polled_for();
  nap_ = 0;
}

bool Progress::Wait::rest() {
  WaitingPolicy& policy = progress_.policy_;
  ++idle_rounds_;
  if (is_overtaken() || nap_ != 0) [[unlikely]]
    return false;
  const bool may_spin = !progress_.is_contended();
  const bool spinning = may_spin && idle_rounds_ < policy.spins_before_yield();
  if (!progress_.is_main() && idle_rounds_ % 16 == 0) [[unlikely]] {
    // To trade locks holds up the other threads, and is left until this one has spun in vain.
    const bool may_sweep = is_on_watch_ || ((!spinning || progress_.group_.lock.is_whole_held()) &&
                                            progress_.others_are_unattended());
    if (may_sweep && progress_.advance_all()) return true;
  }
  if (policy.shares_cores() && may_spin && progress_.watches_.empty() &&
      progress_.spin_for_partner())
    return true;
  if (!policy.shares_cores() || !policy.may_yield(yields_)) {
    if (spinning && idle_rounds_ % 32 != 0) return relax_processor(), true;
    const int64_t now = now_nanoseconds();
    if (idle_since_ == 0) idle_since_ = now;
    // A poll of the network is a system call, so the spin is bounded in time as well.
    if (spinning && now - idle_since_ < longest_spin) return true;
    idle_rounds_ = std::max(idle_rounds_, policy.spins_before_yield());
    if (!policy.shares_cores() && now - idle_since_ >= longest_spin &&
        !std::exchange(has_summoned_, true))
      progress_.messenger_.summon_partners();
    if (!policy.prefers_yield(now, now - idle_since_, yields_)) return false;
  }
  ++yields_;
  progress_.yield();
  return true;
}

bool Progress::Wait::sweep() {
  Progress& main = *progress_.group_.main;
  if (main.others_) main.relieve_when_due();
  if (progress_.is_main() || !main.advance()) return false;
  is_ready_to_sleep_ = false;
  return true;
}

void Progress::Wait::sleep(std::span<const Signal* const> signals) {
  ProgressGroup& group = progress_.group_;
  progress_.set_idle(false);
  has_slept_ = true;
  const int64_t now = now_nanoseconds();
  if (idle_since_ == 0) idle_since_ = now;
  if (!progress_.policy_.shares_cores() || now - idle_since_ >= silence_on_shared_cores)
    progress_.messenger_.summon_all_peers();

  Sleeper sleeper(signals);
  if (!is_on_watch_ && !signals.empty() && group.sleepers.is_another_thread_on_watch()) {
    if (!progress_.watches_.empty() || group.main->others_) {
      progress_.ask_all_watches();
      for (Progress* shard = group.main; shard; shard = shard->next_) {
        shard->watches_.check(shard->scheduler_);
        if (!shard->scheduler_.idle()) return;
      }
    }
    stalled_ = true;
    if (group.observer) group.observer->stalled(now - idle_since_);
    next_sleep_ = std::clamp(2 * next_sleep_, longest_sleep,
                             group.observer ? longest_sleep : longest_parking);
    return group.sleepers.park(sleeper, next_sleep_, group.lock);
  }
  if (!is_on_watch_) {
    group.sleepers.take_watch();
    is_on_watch_ = true;
    is_ready_to_sleep_ = false;
  }
  if (nap_ == 0 && !is_ready_to_sleep_) next_sleep_ = progress_.policy_.first_sleep_nanoseconds();
  sleep_on_watch(sleeper, !signals.empty());
}

// The thread on watch polls for all that sleep. While other threads are busy it only naps, since
// each of their messages would otherwise cost its sender a system call, and wake it in vain.
void Progress::Wait::sleep_on_watch(Sleeper& sleeper, bool can_nap) {
  ProgressGroup& group = progress_.group_;
  if (nap_ == 0 && (!is_ready_to_sleep_ || !group.doorbell->is_armed_by_waiter())) {
    group.sleepers.arm(*group.doorbell);
    progress_.ask_all_watches();
    // The caller polls once more before it comes back here.
    is_ready_to_sleep_ = true;
    arming_ = group.doorbell->armed.load(std::memory_order_relaxed);
    return;
  }
  stalled_ = true;
  if (group.observer) group.observer->stalled(now_nanoseconds() - idle_since_);
  int64_t duration = nap_ != 0 ? nap_ : next_sleep_;
  for (Progress* shard = group.main; shard; shard = shard->next_) {
    if (!shard->scheduler_.idle()) return;
    for (const auto& transport : shard->messenger_.connections().transports())
      duration = std::min(duration, transport->longest_sleep_nanoseconds());
  }
  next_sleep_ = std::min(2 * next_sleep_, longest_sleep);
  const uint32_t calls = progress_.calls_in_all_shards();
  progress_.policy_.leave();
  progress_.presence_->away.store(1, std::memory_order_relaxed);
  if (nap_ != 0)
    sleeper.nap(duration, group.lock);
  else
    group.sleepers.sleep_on(*group.doorbell, arming_, sleeper, duration, group.lock);
  progress_.presence_->away.store(0, std::memory_order_relaxed);
  // Whoever rang may have cleared a watch's request too, and another thread may have armed since.
  if (nap_ != 0 || group.doorbell->armed.load(std::memory_order_relaxed) != arming_)
    is_ready_to_sleep_ = false;
  const bool others_are_busy = progress_.calls_in_all_shards() != calls;
  nap_ = can_nap && others_are_busy ? std::clamp(2 * nap_, shortest_nap, longest_nap) : 0;
  if (!others_are_busy) calls_at_start_ = progress_.calls_polled_for();
}

}  // namespace plumb
