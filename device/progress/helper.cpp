#include "device/progress/helper.hpp"

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "device/bootstrap/first_cause.hpp"
#include "device/platform/background_thread.hpp"
#include "device/platform/clock.hpp"
#include "device/platform/futex.hpp"
#include "device/platform/processor.hpp"
#include "device/progress/progress.hpp"

namespace plumb {
namespace {

// How long the application must have made no call for the helper to take over.
constexpr int64_t grace = 15'000;
// Where ranks share cores it may just be waiting for its turn, unless it has left long work.
constexpr int64_t grace_on_shared_cores = 20'000'000;
// How long it waits for the next piece of a large message before it sleeps.
constexpr int64_t patience = 60'000;
constexpr int64_t nap_with_own_core = 25'000'000;
constexpr int64_t nap_on_shared_cores = 200'000'000;
// A ring can be missed, if rarely.
constexpr int64_t shortest_rest = 1'000'000;
constexpr int64_t longest_rest = 1'000'000'000;
// For transports that ring no doorbell.
constexpr int64_t shortest_interval = 50'000;
constexpr int64_t longest_interval = 50'000'000;
// How long it leaves a failure for the application to meet, before it ends the job itself.
constexpr int64_t failure_grace = 1'000'000'000;

}  // namespace

Helper::Helper(const Settings& settings, ProgressGroup& group, Bootstrap& bootstrap)
    : group_(group), bootstrap_(bootstrap), is_enabled_(settings.flag("PLUMB_PROGRESS")) {}

void Helper::start() {
  if (is_running_) return;
  shares_cores_ = group_.main->policy_.shares_cores();
  group_.lock.stop_skipping();
  try {
    thread_ = start_background_thread("plumb-helper", [this] { run(); });
    is_running_ = true;
  } catch (const std::exception&) {
    // Without a thread, work moves at the next call, as the standard allows.
    is_enabled_ = false;
    group_.lock.resume_skipping();
  }
}

void Helper::stop_working() {
  is_enabled_ = false;
  // It may be in a user's reduction, without the lock.
  while (is_running_work_) {
    const Unlocked unlocked(group_.lock);
    sleep_for(grace);
  }
}

void Helper::stop() {
  is_enabled_ = false;
  if (!thread_.joinable()) return;
  is_stopping_ = true;
  group_.doorbell->call_helper();
  // A device that is destroyed unfinalized may be so without the lock.
  const bool is_held = group_.lock.is_held_here();
  if (is_held) group_.lock.unlock();
  thread_.join();
  if (is_held) group_.lock.lock();
  is_running_ = false;
}

void Helper::arm() {
  uint32_t unarmed = 0;
  if (group_.doorbell->armed.load(std::memory_order_relaxed) == 0 && !group_.sleepers.has_watch() &&
      group_.doorbell->armed.compare_exchange_strong(unarmed, Doorbell::for_helper))
    settle_arming();
}

bool Helper::try_disarm() {
  uint32_t arming = Doorbell::for_helper;
  return group_.doorbell->armed.load(std::memory_order_relaxed) == arming &&
         group_.doorbell->armed.compare_exchange_strong(arming, 0, std::memory_order_relaxed);
}

// If no packet ever comes while it is armed, the helper would never learn to nap.
bool Helper::note_wait() {
  constexpr uint32_t armings_worth_a_call = 16;
  if (!try_disarm()) return false;
  if (!is_napping() && ++needless_armings_ % armings_worth_a_call == 0) call();
  return true;
}

void Helper::call() {
  try_disarm();
  is_napping_.store(true, std::memory_order_relaxed);
  group_.doorbell->call_helper();
}

void Helper::run() {
  // To take the processor from its own rank would send that to the back of a long queue.
  if (const sched_param none{}; shares_cores_) sched_setscheduler(0, SCHED_BATCH, &none);
  std::atomic<uint32_t>& calls = group_.doorbell->helper_calls;
  for (uint32_t seen = calls.load(); !is_stopping_; seen = calls.load())
    futex_wait(calls, seen, visit());
}

int64_t Helper::visit() {
  is_napping_.store(true, std::memory_order_relaxed);
  bool has_left_work = false;
  bool is_unattended = false;
  for (Progress* shard = group_.main; shard; shard = shard->next_) {
    has_left_work |= shard->has_left_work_.exchange(false, std::memory_order_relaxed);
    is_unattended |= shard->is_unattended();
  }
  // With a network there is always work: a peer may want to cancel a send.
  const bool may_work = (is_unattended || must_keep_alive_) && application_stays_away();
  // A busy application is spared the lock's hand-over.
  if (!may_work && !must_keep_alive_ && (has_left_work || is_unattended)) return nap();
  const std::lock_guard guard(group_.lock);
  group_.lock.decline_bias();
  if (may_work || must_keep_alive_) return visit_under_lock(may_work);
  if (has_been_left_work()) return nap();
  is_napping_.store(false, std::memory_order_relaxed);
  return longest_rest;
}

// Whether some shard that needs polling has had no call for a while. If the two share a core, the
// application needs this pause to get to its next call.
bool Helper::application_stays_away() {
  std::array<std::pair<const Progress*, uint32_t>, 1 + most_side_shards> watched;
  size_t count = 0;
  int64_t left_at = 0;
  uint32_t calls = 0;
  for (const Progress* shard = group_.main; shard; shard = shard->next_) {
    left_at = std::max(left_at, shard->left_at_.load(std::memory_order_relaxed));
    calls += shard->calls();
    if (shard->is_unattended() || (must_keep_alive_ && shard == group_.main))
      watched[count++] = {shard, shard->calls()};
  }
  const int64_t now = now_nanoseconds();
  const bool has_called = std::exchange(calls_seen_, calls) != calls;
  if (left_at != 0 || has_called)
    pause_until(left_at != 0 ? left_at + grace
                             : now + (shares_cores_ ? grace_on_shared_cores : grace));
  return std::any_of(watched.begin(), watched.begin() + count,
                     [](const auto& entry) { return entry.first->calls() == entry.second; });
}

void Helper::pause_until(int64_t time) {
  std::atomic<uint32_t>& calls = group_.doorbell->helper_calls;
  for (int64_t left = 0; left = time - now_nanoseconds(), left > 0;) {
    const uint32_t seen = calls.load();
    if (is_stopping_) return;
    futex_wait(calls, seen, left);
  }
}

bool Helper::has_been_left_work() const {
  for (const Progress* shard = group_.main; shard; shard = shard->next_)
    if (shard->has_left_work_.load(std::memory_order_relaxed)) return true;
  return false;
}

// It is napping, and peers that wait may call it again.
int64_t Helper::nap() {
  for (Progress* shard = group_.main; shard; shard = shard->next_) {
    Presence::Work expected = Presence::left_to_helper;
    shard->presence_->work.compare_exchange_strong(expected, Presence::unattended);
  }
  return shares_cores_ ? nap_on_shared_cores : nap_with_own_core;
}

int64_t Helper::visit_under_lock(bool may_work) {
  if (has_failure_) {
    end_job_if_failure_is_old();
    return longest_interval;
  }
  try {
    // What this takes in is held until the next poll, so it comes first.
    keep_transports_alive();
    const int64_t rest = is_enabled_ && may_work ? work() : nap();
    return std::min(rest, longest_neglect());
  } catch (const std::bad_alloc&) {
    // The packet waits where it is.
    is_running_work_ = false;
  } catch (...) {
    note_failure();
  }
  return longest_interval;
}

bool Helper::is_waited_for() const {
  for (const Progress* shard = group_.main; shard; shard = shard->next_)
    if (shard->waits_ != 0) return true;
  return false;
}

int64_t Helper::work() {
  const uint32_t calls = group_.main->calls_in_all_shards();
  Progress& main = *group_.main;
  for (bool is_armed = false;;) {
    if (main.waits_ != 0 || !is_enabled_) return nap();
    const bool moved = advance();
    if (moved) last_movement_ = now_nanoseconds();
    // Other threads are at work, and get the lock back.
    if (is_waited_for() || main.is_contended() || main.calls_in_all_shards() != calls)
      return moved ? grace : nap();
    if (moved) {
      is_armed = false;
      continue;
    }
    if (is_armed) break;
    bool expects_more = false;
    bool has_work = false;
    for (Progress* shard = group_.main; shard; shard = shard->next_) {
      expects_more |= shard->messenger_.has_large_transfers() && !shares_cores_;
      has_work |= shard->has_work_under_way();
      shard->presence_->work.store(
          shard->has_work_under_way() ? Presence::left_to_helper : Presence::attended,
          std::memory_order_relaxed);
    }
    if (!has_work && has_been_left_work()) return nap();
    if (!has_work) break;
    if (expects_more && now_nanoseconds() - last_movement_ < patience) continue;
    for (Progress* shard = group_.main; shard; shard = shard->next_) {
      shard->watches_.ask_to_be_woken();
      shard->messenger_.summon_partners();
    }
    arm();
    is_armed = true;
  }
  is_napping_.store(false, std::memory_order_relaxed);
  return polling_interval();
}

// One round of every shard, less the work that is not for this thread.
bool Helper::advance() {
  bool moved = false;
  for (Progress* shard = group_.main; shard; shard = shard->next_) {
    if (shard->waits_ != 0) continue;
    struct Polling {
      explicit Polling(Messenger& polled) : messenger(polled) { polled.set_polled_by_helper(true); }
      ~Polling() { messenger.set_polled_by_helper(false); }
      Messenger& messenger;
    };
    moved |= Polling(shard->messenger_).messenger.poll();
    shard->watches_.check(shard->scheduler_);
    shard->scheduler_.run_ready([&](Work& work) {
      if (work.thread_rule().needs_caller || !is_enabled_)
        return shard->scheduler_.defer_to_next_round(work);
      is_running_work_ = true;
      work.run();
      is_running_work_ = false;
      moved = true;
    });
  }
  return moved;
}

// Where no doorbell rings it must look, and does so ever more seldom while nothing comes.
int64_t Helper::polling_interval() const {
  int64_t quiet_since = last_movement_;
  bool must_look = false;
  for (const Progress* shard = group_.main; shard; shard = shard->next_) {
    quiet_since = std::max(quiet_since, shard->left_at_.load(std::memory_order_relaxed));
    for (const auto& transport : shard->messenger_.connections().transports())
      must_look |=
          shard->has_work_under_way() && transport->longest_sleep_nanoseconds() != INT64_MAX;
  }
  const int64_t quiet = now_nanoseconds() - quiet_since;
  return must_look ? std::clamp(quiet / 3, shortest_interval, longest_interval)
                   : std::clamp(4 * std::min(quiet, longest_rest), shortest_rest, longest_rest);
}

void Helper::keep_transports_alive() {
  for (Progress* shard = group_.main; shard; shard = shard->next_)
    for (const auto& transport : shard->messenger_.connections().transports())
      transport->keep_alive();
  must_keep_alive_ = longest_neglect() != INT64_MAX;
}

int64_t Helper::longest_neglect() const {
  int64_t interval = INT64_MAX;
  for (const Progress* shard = group_.main; shard; shard = shard->next_)
    for (const auto& transport : shard->messenger_.connections().transports())
      interval = std::min(interval, transport->longest_neglect_nanoseconds());
  return interval;
}

// Transports throw the same again, so one failure is all that is ever kept.
void Helper::note_failure() {
  is_running_work_ = false;
  if (failed_at_ != 0) return;
  failure_ = std::current_exception();
  failed_at_ = now_nanoseconds();
  has_failure_ = true;
}

void Helper::rethrow_failure() {
  const WholeLock whole(group_.lock);
  if (has_failure_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Helper::end_job_if_failure_is_old() {
  // A waiting thread meets it by itself.
  if (is_waited_for()) return;
  try {
    std::rethrow_exception(failure_);
  } catch (const std::exception& failure) {
    const bool has_other_cause = follows_from_peers_end(failure);
    if (now_nanoseconds() - failed_at_ <
        (has_other_cause ? first_cause_nanoseconds : failure_grace))
      return;
    std::fprintf(stderr, "plumb: rank %d: %s\n", bootstrap_.identity().rank, failure.what());
    bootstrap_.abort(1);
  }
}

}  // namespace plumb
