#pragma once

#include "device/core/settings.hpp"
#include "device/platform/preferred_processor.hpp"
#include "device/platform/processor_turns.hpp"

namespace plumb {

// How long a waiting rank polls, and whether it then yields or sleeps.
//
// With a core of its own it spins. Where ranks share cores it yields at once, since a yield costs
// far less than a sleep and a wake-up. But a fair scheduler lets a rank that yields use as much
// time as the rank that it waits for, so after a few yields in vain it sleeps. It also sleeps
// beside a busy process, to which each yield would give a whole time slice.
class WaitingPolicy {
 public:
  explicit WaitingPolicy(const Settings& settings);

  void share_cores(bool shared);
  // For a further shard of the same rank.
  void follow(const WaitingPolicy& main) {
    share_cores(main.shares_cores());
    use_turns(main.turns_);
  }
  void prefer_processor(PreferredProcessor processor) { processor_ = processor; }
  // Null once the node's memory is gone.
  void use_turns(ProcessorTurns* turns) { turns_ = turns, turns_here_ = &own_turns_; }
  // For a simulated rank, whose peers cannot move while it waits.
  void never_linger() { looks_ = 1, lingers_ = false; }

  bool shares_cores() const { return spins_ == 0; }
  bool lingers() const { return lingers_; }
  int looks_at_a_lane() const { return looks_; }
  uint64_t spins_before_yield() const { return spins_; }
  int64_t first_sleep_nanoseconds() const { return shares_cores() ? 10'000'000 : 100'000; }

  // For a wait on shared cores that has yielded so often.
  bool may_yield(int yields) const {
    return yields_are_costly_until_ == 0 && yields < most_yields_;
  }
  // For any wait, which has also been idle so long.
  bool prefers_yield(int64_t now, int64_t idle_nanoseconds, int yields) {
    if (now >= yields_are_costly_until_) yields_are_costly_until_ = 0;
    return shares_cores() ? may_yield(yields)
                          : yields_are_costly_until_ == 0 && idle_nanoseconds < spin_nanoseconds_;
  }

  // Round every yield. After a switch of processes each page of code and data is a miss in the TLB,
  // so only some yields read the clock.
  struct Departure {
    int64_t time = 0;
    uint32_t turn = 0;
  };
  Departure leave_by_yield() {
    const bool is_timed = costly_yields_ != 0 || ++yields_ % 16 == 0;
    if (is_timed) [[unlikely]]
      return leave();
    return {0, count_turn()};
  }
  void return_from_yield(const Departure& departure) {
    if (departure.time != 0) [[unlikely]]
      judge_yield(departure);
  }
  // Before a sleep.
  Departure leave();

 private:
  uint32_t count_turn() {
    const uint32_t turn = turns_here_->load(std::memory_order_relaxed);
    turns_here_->store(turn + 1, std::memory_order_relaxed);
    return turn;
  }
  void judge_yield(const Departure& departure);

  int64_t spin_nanoseconds_;
  int64_t most_yields_;
  uint64_t spins_ = 0;
  int looks_ = 1;
  bool lingers_ = true;
  uint32_t yields_ = 0;
  uint32_t costly_yields_ = 0;  // a bit for each of the latest that were timed
  int64_t yields_are_costly_until_ = 0;
  ProcessorTurns* turns_ = nullptr;
  ProcessorTurns::Count own_turns_{0};
  // Of the processor that this rank was last seen on.
  ProcessorTurns::Count* turns_here_ = &own_turns_;
  PreferredProcessor processor_;
};

}  // namespace plumb
