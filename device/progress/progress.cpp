#include "device/progress/progress.hpp"

#include <algorithm>

#include "device/platform/clock.hpp"
#include "device/platform/processor.hpp"
#include "device/progress/away.hpp"

namespace plumb {
namespace {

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
// An absence that is worth waking the helper for.
constexpr int64_t long_absence = 40'000;

}  // namespace

Progress::Progress(const Settings& settings, Messenger& messenger, ProgressGroup& group, Lock& lock)
    : messenger_(messenger),
      scheduler_(messenger.scheduler()),
      group_(group),
      lock_(lock),
      is_in_use_(!group.main),
      policy_(settings) {
  if (!group.main) group.main = this;
}

void Progress::come_into_use() {
  if (std::exchange(is_in_use_, true)) return;
  Progress& main = *group_.main;
  next_ = main.others_;
  main.next_ = main.others_ = this;
}

void Progress::run_ready_work() {
  if (group_.lock.is_whole_held()) [[likely]]
    return static_cast<void>(scheduler_.run_ready());
  bool needs_whole_lock = false;
  scheduler_.run_ready([&](Work& work) {
    if (work.thread_rule().stays_in_shard) return work.run();
    // It stays on the queue, since its owner may destroy it while the locks are traded.
    scheduler_.defer_to_next_round(work);
    needs_whole_lock = true;
  });
  if (!needs_whole_lock) return;
  const WholeLock whole(group_.lock);
  scheduler_.run_ready();
}

bool Progress::advance_others() {
  bool moved = false;
  for (Progress* shard = others_; shard; shard = shard->next_) moved |= shard->advance_shard();
  return moved;
}

bool Progress::advance_all() {
  const WholeLock whole(group_.lock);
  return group_.main->advance();
}

void Progress::ask_all_watches() {
  for (Progress* shard = group_.main; shard; shard = shard->next_)
    shard->watches_.ask_to_be_woken();
  settle_arming();
}

bool Progress::others_are_unattended() const {
  for (const Progress* shard = group_.main; shard; shard = shard->next_)
    if (shard != this && shard->is_unattended()) return true;
  return false;
}

bool Progress::is_whole_contended() const {
  if (!group_.lock.is_whole_held()) return false;
  for (const Progress* shard = group_.main; shard; shard = shard->next_)
    if (shard->lock_.contended()) return true;
  return false;
}

uint32_t Progress::calls_in_all_shards() const {
  uint32_t sum = 0;
  for (const Progress* shard = group_.main; shard; shard = shard->next_) sum += shard->calls();
  return sum;
}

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
  for (Progress* shard = this; shard; shard = is_main() ? shard->next_.load() : nullptr)
    if (shard->messenger_.has_starved_senders()) shard->messenger_.relieve_starved_senders();
  next_relief_ = now + relief_period;
}

bool Progress::advance_politely() {
  count_call();
  if (group_.helper.is_running()) note_return();
  if (messenger_.has_starved_senders()) relieve_when_due();
  if (advance()) {
    fruitless_tests_ = 0;
    return true;
  }
  if (++fruitless_tests_ % 64 != 0 && !policy_.shares_cores()) [[likely]]
    return false;
  if (fruitless_tests_ % 64 == 0 && group_.observer) group_.observer->polled(fruitless_tests_);
  const bool has_stalled = fruitless_tests_ % 2048 == 0;
  if (has_stalled) messenger_.summon_partners();
  if (!is_main() && (has_stalled || others_are_unattended()) && advance_all()) return true;
  if (has_stalled || policy_.shares_cores()) yield();
  return false;
}

void Progress::wait_for_signal(const Signal& signal) {
  const Signal* const signals[] = {&signal};
  wait_until([&] { return signal.is_set(); }, [&] { return std::span(signals); });
}

void Progress::finish(Task& task) {
  Signal finished;
  task.set_when_done(finished, scheduler_);
  task.set_thread_rule({.stays_in_shard = !group_.lock.is_whole_held(), .needs_caller = true});
  wait_for_signal(finished);
}

bool Progress::has_work_at_hand() const {
  return !scheduler_.idle() || messenger_.has_backlog() ||
         std::ranges::any_of(messenger_.connections().transports(),
                             [](const auto& transport) { return transport->may_have_packets(); });
}

// A napping helper finds the work by itself before long. It is called at once only for long work,
// and only if the application has shown that it stays away.
void Progress::hand_to_helper(size_t bytes) {
  Helper& helper = group_.helper;
  // A thread that waits keeps the helper away, and must do the work itself.
  if (!scheduler_.idle()) wake_threads();
  if (!helper.is_enabled() || !policy_.lingers()) return;
  // The clock takes a tenth of a short chain's time.
  constexpr uint32_t chains_between_samples = 8;
  const bool is_long = bytes >= least_overlapped;
  if (is_long &&
      (overlaps_ || bytes != chain_of_steps || ++chains_left_ % chains_between_samples == 0))
    left_at_.store(now_nanoseconds(), std::memory_order_relaxed);
  if (helper.is_napping() && !(is_long && overlaps_)) return;
  if (!helper.is_running()) {
    const WholeLock whole(group_.lock);
    helper.start();
  }
  helper.arm();
  watches_.ask_to_be_woken();
  if (has_work_at_hand()) helper.call();
}

// After a wait, which has driven the other shards too, and has kept the helper from them.
void Progress::leave_other_shards(bool has_disarmed_helper) {
  if (!group_.lock.is_whole_held()) {
    if (has_disarmed_helper && others_are_unattended()) group_.helper.call();
    return;
  }
  for (Progress* shard = group_.main; shard; shard = shard->next_)
    if (shard != this && shard->waits_ == 0 && shard->has_work_under_way()) shard->leave_work();
}

void Progress::note_return() {
  if (const int64_t left_at = left_at_.load(std::memory_order_relaxed)) {
    overlaps_ = now_nanoseconds() - left_at > long_absence;
    left_at_.store(0, std::memory_order_relaxed);
  }
  group_.helper.throw_failure();
}

}  // namespace plumb
