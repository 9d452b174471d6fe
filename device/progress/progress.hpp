#pragma once

#include <span>

#include "device/core/task.hpp"
#include "device/message/messenger.hpp"
#include "device/progress/helper.hpp"
#include "device/progress/sleepers.hpp"
#include "device/progress/waiting_policy.hpp"
#include "device/progress/watch.hpp"

// This folder drives a device: it polls, runs what is ready, decides how a caller waits, and has a
// helper thread go on while the application is elsewhere.
namespace plumb {

class Progress;

// What the shards of a device have in common. Only a holder of the whole lock changes it.
struct ProgressGroup {
  ProgressGroup(const Settings& settings, Lock& whole, Bootstrap& bootstrap)
      : lock(whole), helper(settings, *this, bootstrap) {}

  Lock& lock;
  Doorbell* doorbell = &own_doorbell;
  // The first of the shards that are in use. To drive it is to drive them all.
  Progress* main = nullptr;
  Observer* observer = nullptr;
  Sleepers sleepers;
  Helper helper;
  Doorbell own_doorbell;
};

// Drives one shard, and makes its callers wait: a waiting thread polls, then yields, then sleeps.
// Every call needs the shard's lock, and may drop it for a while.
class Progress {
 public:
  // The first to be made is the group's main one, whose lock is the whole.
  Progress(const Settings& settings, Messenger& messenger, ProgressGroup& group, Lock& lock);
  // From now on the main one drives it too.
  void come_into_use();

  // One round: transports, then ready coroutines and callbacks. True if anything moved.
  [[gnu::noinline]] bool advance() {
    const bool moved = advance_shard();
    return others_ ? advance_others() || moved : moved;
  }
  // The same for MPI_Test and its like, which callers spin on.
  bool advance_politely();

  // `signals()` lists those of which one will be set when the condition comes to hold. A thread
  // that can tell that is not woken for other threads' messages.
  template <class Condition, class Signals>
  void wait_until(Condition condition, Signals signals) {
    if (condition()) return;
    Wait wait(*this);
    do {
      if (wait.step()) [[likely]]
        continue;
      const WholeLock whole(group_.lock);
      if (!wait.sweep() && !(whole.has_traded() && condition())) wait.sleep(signals());
    } while (!condition());
  }
  template <class Condition>
  void wait_until(Condition condition) {
    wait_until(condition, [] { return std::span<const Signal* const>(); });
  }
  void wait(const Signal& signal) {
    if (!signal.is_set()) wait_for_signal(signal);
  }
  // Runs a task to its end, and throws what it threw.
  void run(Task task) {
    task.start();
    if (!task.done()) finish(task);
    task.rethrow();
  }

  // The caller is about to return to the application, with something under way that a peer may
  // need. `bytes` is what that will move, or `chain_of_steps` if it has several rounds.
  static constexpr size_t chain_of_steps = SIZE_MAX;
  // Moving less takes no longer than waking the helper does.
  static constexpr size_t least_overlapped = 32 << 10;
  void leave_work(size_t bytes = 0) {
    presence_->work.store(
        group_.helper.is_enabled() ? Presence::unattended : Presence::left_without_helper,
        std::memory_order_relaxed);
    has_left_work_.store(true, std::memory_order_relaxed);
    if (bytes >= least_overlapped || (!group_.helper.is_napping() &&
                                      group_.doorbell->armed.load(std::memory_order_relaxed) == 0))
      hand_to_helper(bytes);
  }
  // Whether long work is better left to the helper than begun by the call that starts it.
  bool prefers_to_leave(size_t bytes) const {
    return bytes >= least_overlapped && overlaps_ && group_.helper.is_enabled();
  }

  // For whoever ends another thread's wait from outside `advance`.
  void wake_threads() {
    if (group_.sleepers.any_on_doorbell()) group_.doorbell->ring();
  }

  // Messenger::try_take for a blocking call, which watches that one peer for a while. Other peers'
  // messages so stay in their rings, to be taken in turn with no copy between.
  template <class Use>
  bool take_soon(ProcessId from, const Envelope& pattern, Use use) {
    if (must_advance_first()) [[unlikely]]
      advance();
    for (int turn = 0;; ++turn) {
      const TakeResult result = messenger_.try_take(from, pattern, policy_.looks_at_a_lane(), use);
      if (result != TakeResult::not_yet) [[likely]]
        return result == TakeResult::done;
      if (!linger(turn)) return false;
    }
  }

  // Waits a moment for a watch, without polling. False if it is time to suspend on it.
  bool see_soon(const Watch& watch);

  // Null when the node's memory is gone.
  void use_presence(Presence* shared) { presence_ = shared ? shared : &own_presence_; }
  WaitingPolicy& policy() { return policy_; }
  Watches& watches() { return watches_; }
  // The whole.
  Lock& lock() { return group_.lock; }
  void observe_stalls(Observer* observer) { group_.observer = observer; }
  bool is_observed() const { return group_.observer != nullptr; }
  // Threads of the process that are Plumb's own.
  size_t own_threads() const { return group_.helper.is_running() ? 1 : 0; }

 private:
  friend class Helper;

  class Wait {
   public:
    explicit Wait(Progress& progress);
    ~Wait();
    // Polls, and spins or yields if nothing moved. False if it is time to sleep instead.
    bool step();
    // These two need the whole lock. The first drives the other shards, and tells if any moved.
    bool sweep();
    void sleep(std::span<const Signal* const> signals);

   private:
    bool rest();
    void note_movement();
    // Other threads have made many calls meanwhile. They then do the polling.
    bool is_overtaken() const { return progress_.calls_polled_for() - calls_at_start_ > 8; }
    void sleep_on_watch(Sleeper& sleeper, bool can_nap);

    Progress& progress_;
    uint32_t calls_at_start_;
    uint64_t pieces_seen_;
    // These four count from when something last moved.
    uint64_t idle_rounds_ = 0;
    int yields_ = 0;
    int64_t idle_since_ = 0;
    bool has_summoned_ = false;
    int64_t next_sleep_ = 0;
    // While other threads are busy, it sleeps this long without asking to be woken.
    int64_t nap_ = 0;
    uint32_t arming_ = 0;
    // It has asked to be woken, and has polled since.
    bool is_ready_to_sleep_ = false;
    bool has_disarmed_helper_ = false;
    bool has_slept_ = false;
    bool is_on_watch_ = false;
    bool stalled_ = false;
  };

  bool advance_shard() {
    const bool moved = messenger_.poll();
    if (!watches_.empty()) watches_.check(scheduler_);
    if (!scheduler_.idle())
      run_ready_work();
    else if (!moved)
      return false;
    if (group_.sleepers.any_without_signals()) [[unlikely]]
      group_.doorbell->ring();
    return true;
  }
  void run_ready_work();
  bool advance_others();
  bool is_main() const { return group_.main == this; }
  bool is_unattended() const {
    return presence_->work.load(std::memory_order_relaxed) != Presence::attended;
  }
  bool others_are_unattended() const;
  bool advance_all();
  // Before a sleep, and before the last poll.
  void ask_all_watches();
  void wait_for_signal(const Signal& signal);
  void finish(Task& task);

  // Tells the other ranks on the node whether this one has time to share a copy.
  void set_idle(bool idle) { presence_->idle.store(idle ? 1 : 0, std::memory_order_relaxed); }
  class Away;
  void yield();
  // Calls that wait or test. The helper reads it with no lock.
  uint32_t calls() const { return calls_.load(std::memory_order_relaxed); }
  uint32_t count_call() {
    const uint32_t count = calls() + 1;
    calls_.store(count, std::memory_order_relaxed);
    return count;
  }
  uint32_t calls_in_all_shards() const;
  uint32_t calls_polled_for() const { return others_ ? calls_in_all_shards() : calls(); }
  // Each so many hurried calls advance, so that a run of lucky ones cannot starve other peers.
  bool must_advance_first() {
    return count_call() % 256 == 0 || !scheduler_.idle() || messenger_.has_backlog();
  }
  // Whether another thread wants the lock that this one holds.
  bool is_contended() const {
    return lock_.contended() || (group_.main->others_ && is_whole_contended());
  }
  bool is_whole_contended() const;
  bool spin_for_partner();
  [[gnu::noinline]] bool linger(int turn);
  void relieve_when_due();

  bool has_work_under_way() const {
    return messenger_.has_transfers() || !scheduler_.idle() || !watches_.empty();
  }
  bool has_work_at_hand() const;
  void hand_to_helper(size_t bytes);
  void note_return();
  void leave_other_shards(bool has_disarmed_helper);

  Messenger& messenger_;
  Scheduler& scheduler_;
  ProgressGroup& group_;
  Lock& lock_;
  Watches watches_;
  Presence* presence_ = &own_presence_;
  // The next shard in use; and the same again in the main one alone.
  std::atomic<Progress*> next_ = nullptr;
  Progress* others_ = nullptr;
  bool is_in_use_ = false;
  WaitingPolicy policy_;
  std::atomic<uint32_t> calls_ = 0;
  // Threads that are in a wait.
  int waits_ = 0;
  uint64_t fruitless_tests_ = 0;
  int64_t next_relief_ = 0;

  // Since the helper last looked.
  std::atomic<bool> has_left_work_ = false;
  // The application stayed away for a while when it last left long work.
  bool overlaps_ = true;
  uint32_t chains_left_ = 0;
  // When it left that work, until it is back; else 0.
  std::atomic<int64_t> left_at_ = 0;
  Presence own_presence_;
};

}  // namespace plumb
