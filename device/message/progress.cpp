#include "device/message/progress.hpp"

#include <sched.h>

#include <algorithm>

#include "device/platform/processor.hpp"

namespace plumb {
namespace {

constexpr int64_t longest_spin = 50'000;
constexpr int64_t first_sleep = 100'000;
constexpr int64_t longest_sleep = 50'000'000;
constexpr int64_t costly_yield = 1'000'000;
constexpr int64_t costly_yields_are_shunned = 20'000'000;
// About as long as a yield takes.
constexpr int most_spins_for_partner = 48;
// Turns of `take_soon`: spinning, yielding, and in all when packets keep coming.
constexpr int most_lingering_spins = 7;
constexpr int most_lingering_yields = 6;
constexpr int most_lingering_turns = 64;
constexpr int64_t relief_period = 100'000'000;

}  // namespace

Progress::Progress(const Settings& settings, Messenger& messenger, Lock& lock, bool oversubscribed)
    : messenger_(messenger),
      scheduler_(messenger.scheduler()),
      lock_(lock),
      spin_nanoseconds_(settings.integer("PLUMB_SPIN_MICROSECONDS") * 1000) {
  // Valgrind runs one thread at a time, and slowly.
  const bool sharing = oversubscribed || memory_is_checked();
  spins_before_yield_ = sharing ? 0 : 2048;
  patience_ = sharing ? 1 : 32;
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
  const Away away(*this);
  sched_yield();
}

// Beside a busy process a yield costs a whole time slice, whereas a sleeper is run when woken.
// Among ranks that only wait for each other most yields are quick, and far cheaper than sleeps.
bool Progress::try_yield(int64_t now) {
  if (now < yields_are_costly_until_) return false;
  home_.visit(now);
  yield();
  const int64_t after = now_nanoseconds();
  costly_yields_ = costly_yields_ << 1 | (after - now > costly_yield ? 1 : 0);
  if (std::popcount(costly_yields_) >= 12 && (costly_yields_ & 1))
    yields_are_costly_until_ = after + costly_yields_are_shunned;
  return true;
}

// Passes a little time in `take_soon`; false when it is time to wait properly.
bool Progress::linger(int turn) {
  if (lock_.contended()) return false;
  if (spins_before_yield_ != 0) return turn < most_lingering_spins;
  if (messenger_.partner_has_sent()) return turn < most_lingering_turns;
  if (turn >= most_lingering_yields) return false;
  for (int spin = 0; spin < most_spins_for_partner && messenger_.partner_is_running(); ++spin) {
    if (messenger_.partner_has_sent()) return true;
    relax_processor();
  }
  return try_yield(now_nanoseconds());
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
  if (++fruitless_tests_ % 2048 == 0 || spins_before_yield_ == 0) yield();
  return false;
}

void Progress::Wait::step() {
  // Said afresh after each round that moved, since that may have made an offer or ended a sleep.
  if (idle_rounds_ == 0) progress_.set_idle(!progress_.messenger_.has_unattended_offers());
  if (progress_.messenger_.has_starved_senders()) [[unlikely]]
    progress_.relieve_when_due();
  if (!progress_.advance()) return rest();
  idle_rounds_ = 0;
  idle_since_ = 0;
  if (progress_.lock_.contended()) progress_.yield();
}

// Where ranks share processors, two that are both running get far more done before either yields.
bool Progress::Wait::should_wait_for_partner() {
  if (progress_.spins_before_yield_ != 0) return false;
  const bool waits = spins_for_partner_ < most_spins_for_partner &&
                     progress_.messenger_.partner_is_running() && !progress_.lock_.contended();
  spins_for_partner_ = waits ? spins_for_partner_ + 1 : 0;
  return waits;
}

void Progress::Wait::rest() {
  ++idle_rounds_;
  if (should_wait_for_partner()) return relax_processor();
  const bool spinning =
      idle_rounds_ < progress_.spins_before_yield_ && !progress_.lock_.contended();
  if (spinning && idle_rounds_ % 32 != 0) return relax_processor();
  const int64_t now = now_nanoseconds();
  if (idle_since_ == 0) idle_since_ = now;
  // A poll of the network is a system call, so the spin is bounded in time as well.
  if (spinning && now - idle_since_ < longest_spin) return;
  idle_rounds_ = std::max(idle_rounds_, progress_.spins_before_yield_);
  const int64_t idle = now - idle_since_;
  if (idle >= progress_.spin_nanoseconds_ || !progress_.try_yield(now)) sleep(idle);
}

void Progress::Wait::sleep(int64_t idle_nanoseconds) {
  progress_.set_idle(false);
  std::atomic<uint32_t>& armed = progress_.doorbell_->armed;
  // Each arming has its own value, so that a thread cannot mistake another's for its own.
  const uint32_t arming = armed.load(std::memory_order_relaxed);
  if (arming == 0 || next_sleep_ == 0) {
    next_sleep_ = first_sleep;
    // The caller polls once more before it comes back here.
    if (arming == 0) return armed.store(++progress_.armings_ << 1 | 1, std::memory_order_seq_cst);
  }
  stalled_ = true;
  if (progress_.observer_) progress_.observer_->stalled(idle_nanoseconds);
  if (!progress_.scheduler_.idle()) return;

  int64_t duration = next_sleep_;
  for (const auto& transport : progress_.messenger_.connections().transports())
    duration = std::min(duration, transport->longest_sleep_nanoseconds());
  next_sleep_ = std::min(2 * next_sleep_, longest_sleep);
  ++progress_.sleepers_;
  {
    const Away away(progress_);
    futex_wait(armed, arming, duration);
  }
  --progress_.sleepers_;
}

void Progress::Wait::end() {
  progress_.set_idle(false);
  if (next_sleep_ != 0 && progress_.sleepers_ == 0)
    progress_.doorbell_->armed.store(0, std::memory_order_relaxed);
  if (stalled_ && progress_.observer_) progress_.observer_->resumed();
}

}  // namespace plumb
