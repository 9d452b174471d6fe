#include "device/progress/progress.hpp"

#include <algorithm>

#include "device/platform/processor.hpp"

namespace plumb {
namespace {

constexpr int64_t longest_spin = 50'000;
constexpr int64_t longest_sleep = 50'000'000;
// About as long as a yield takes.
constexpr int most_spins_for_partner = 48;
// Turns of `take_soon`: spinning, yielding, and in all when packets keep coming.
constexpr int most_lingering_spins = 7;
constexpr int most_lingering_yields = 6;
constexpr int most_lingering_turns = 64;
// Turns of `see_soon`.
constexpr int most_spins_for_a_watch = 128;
constexpr int most_yields_for_a_watch = 2;
constexpr int64_t relief_period = 100'000'000;

}  // namespace

Progress::Progress(const Settings& settings, Messenger& messenger, Lock& lock)
    : messenger_(messenger), scheduler_(messenger.scheduler()), lock_(lock), policy_(settings) {
  use_doorbell(nullptr);
}

// While a thread is off its processor, without the lock.
class Progress::Away {
 public:
  explicit Away(Progress& progress) : doorbell_(*progress.doorbell_), unlocked_(progress.lock_) {
    doorbell_.away.store(1, std::memory_order_relaxed);
  }
  ~Away() { doorbell_.away.store(0, std::memory_order_relaxed); }

 private:
  Doorbell& doorbell_;
  Unlocked unlocked_;
};

void Progress::yield() {
  const WaitingPolicy::Departure departure = policy_.leave_by_yield();
  {
    const Away away(*this);
    yield_processor();
  }
  policy_.return_from_yield(departure);
}

bool Progress::see_soon(const Watch& watch) {
  if (must_advance_first()) [[unlikely]]
    advance();
  for (int turn = 0; !watch.has_arrived(); ++turn) {
    if (lock_.contended() || !policy_.lingers()) return false;
    if (policy_.shares_cores()) {
      if (turn == most_yields_for_a_watch || !policy_.may_yield(turn)) return false;
      yield();
    } else {
      if (turn == most_spins_for_a_watch) return false;
      relax_processor();
    }
  }
  return true;
}

// Where ranks share processors, two that are both running get far more done before either yields.
// True if the partner has sent something.
bool Progress::spin_for_partner() {
  for (int spin = 0; spin < most_spins_for_partner && messenger_.partner_is_running(); ++spin) {
    if (messenger_.partner_has_sent()) return true;
    relax_processor();
  }
  return false;
}

// Passes a little time in `take_soon`; false when it is time to wait properly.
bool Progress::linger(int turn) {
  if (lock_.contended() || !policy_.lingers()) return false;
  if (!policy_.shares_cores()) return turn < most_lingering_spins;
  if (messenger_.partner_has_sent()) return turn < most_lingering_turns;
  if (turn >= most_lingering_yields) return false;
  if (spin_for_partner()) return true;
  if (!policy_.may_yield(turn)) return false;
  yield();
  return true;
}

void Progress::relieve_when_due() {
  const int64_t now = now_nanoseconds();
  if (now < next_relief_) return;
  messenger_.relieve_starved_senders();
  next_relief_ = now + relief_period;
}

bool Progress::advance_politely() {
  if (messenger_.has_starved_senders()) relieve_when_due();
  if (advance()) {
    fruitless_tests_ = 0;
    return true;
  }
  if (++fruitless_tests_ % 2048 == 0 || policy_.shares_cores()) yield();
  return false;
}

void Progress::Wait::step() {
  // Said afresh after each round that moved, since that may have made an offer or ended a sleep.
  if (idle_rounds_ == 0) progress_.set_idle(!progress_.messenger_.has_unattended_offers());
  if (progress_.messenger_.has_starved_senders()) [[unlikely]]
    progress_.relieve_when_due();
  if (!progress_.advance()) return rest();
  idle_rounds_ = 0;
  yields_ = 0;
  idle_since_ = 0;
  is_ready_to_sleep_ = false;
  if (progress_.lock_.contended()) progress_.yield();
}

void Progress::Wait::rest() {
  WaitingPolicy& policy = progress_.policy_;
  ++idle_rounds_;
  const bool may_spin = !progress_.lock_.contended();
  if (policy.shares_cores() && may_spin && progress_.watches_.empty() &&
      progress_.spin_for_partner())
    return;
  if (policy.shares_cores() && policy.may_yield(yields_)) {
    ++yields_;
    return progress_.yield();
  }
  const bool spinning = may_spin && idle_rounds_ < policy.spins_before_yield();
  if (spinning && idle_rounds_ % 32 != 0) return relax_processor();
  const int64_t now = now_nanoseconds();
  if (idle_since_ == 0) idle_since_ = now;
  // A poll of the network is a system call, so the spin is bounded in time as well.
  if (spinning && now - idle_since_ < longest_spin) return;
  idle_rounds_ = std::max(idle_rounds_, policy.spins_before_yield());
  if (!policy.prefers_yield(now, now - idle_since_, yields_)) return sleep(now - idle_since_);
  ++yields_;
  progress_.yield();
}

void Progress::Wait::sleep(int64_t idle_nanoseconds) {
  progress_.set_idle(false);
  std::atomic<uint32_t>& armed = progress_.doorbell_->armed;
  // Each arming has its own value, so that a thread cannot mistake another's for its own.
  const uint32_t arming = armed.load(std::memory_order_relaxed);
  if (arming == 0 || !is_ready_to_sleep_) {
    if (arming == 0) armed.store(++progress_.armings_ << 1 | 1, std::memory_order_seq_cst);
    progress_.watches_.ask_to_be_woken();
    std::atomic_thread_fence(std::memory_order_seq_cst);
    // Time for the stores of a peer that has just missed this to arrive.
    for (int spin = 0; spin < 8; ++spin) relax_processor();
    next_sleep_ = progress_.policy_.first_sleep_nanoseconds();
    // The caller polls once more before it comes back here.
    is_ready_to_sleep_ = true;
    return;
  }
  stalled_ = true;
  if (progress_.observer_) progress_.observer_->stalled(idle_nanoseconds);
  if (!progress_.scheduler_.idle()) return;

  int64_t duration = next_sleep_;
  for (const auto& transport : progress_.messenger_.connections().transports())
    duration = std::min(duration, transport->longest_sleep_nanoseconds());
  next_sleep_ = std::min(2 * next_sleep_, longest_sleep);
  ++progress_.sleepers_;
  progress_.policy_.leave();
  {
    const Away away(progress_);
    futex_wait(armed, arming, duration);
  }
  --progress_.sleepers_;
  // Whoever rang may have cleared a watch's request too, and another thread may have armed since.
  if (armed.load(std::memory_order_relaxed) != arming) is_ready_to_sleep_ = false;
}

void Progress::Wait::end() {
  progress_.set_idle(false);
  if (next_sleep_ != 0 && progress_.sleepers_ == 0)
    progress_.doorbell_->armed.store(0, std::memory_order_relaxed);
  if (stalled_ && progress_.observer_) progress_.observer_->resumed();
}

}  // namespace plumb
