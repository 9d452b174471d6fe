#include "device/progress/waiting_policy.hpp"

#include <sched.h>

#include <bit>

#include "device/core/pool.hpp"
#include "device/platform/clock.hpp"

namespace plumb {

// Where ranks share cores, most of a wait is other ranks' time, so yields are counted instead.
constexpr int64_t nanoseconds_for_a_yield = 500'000;

WaitingPolicy::WaitingPolicy(const Settings& settings)
    : spin_nanoseconds_(settings.integer("PLUMB_SPIN_MICROSECONDS") * 1000),
      most_yields_((spin_nanoseconds_ + nanoseconds_for_a_yield - 1) / nanoseconds_for_a_yield) {
  share_cores(false);
}

void WaitingPolicy::share_cores(bool shared) {
  // Valgrind runs one thread at a time, and slowly.
  const bool yields_at_once = shared || memory_is_checked();
  spins_ = yields_at_once ? 0 : 2048;
  looks_ = yields_at_once || !lingers_ ? 1 : 32;
}

WaitingPolicy::Departure WaitingPolicy::leave() {
  const int64_t now = now_nanoseconds();
  processor_.move_when_due(now);
  if (turns_) turns_here_ = &turns_->of(sched_getcpu());
  return {now, count_turn()};
}

void WaitingPolicy::judge_yield(const Departure& departure) {
  constexpr int64_t long_yield = 1'000'000;
  // Longer than a rank takes for a few messages, with their page faults and wake-ups.
  constexpr int64_t long_turn = 100'000;
  constexpr int64_t costly_yields_are_shunned = 40'000'000;
  const int64_t now = now_nanoseconds();
  const uint32_t turns = turns_here_->load(std::memory_order_relaxed) - departure.turn;
  const bool was_costly = now - departure.time > std::max(long_yield, turns * long_turn);
  costly_yields_ = costly_yields_ << 1 | (was_costly ? 1 : 0);
  // One long computation by a peer makes a single run of costly yields, of a few at most.
  const int runs = std::popcount(costly_yields_ & ~(costly_yields_ >> 1));
  if (was_costly && (runs >= 3 || std::popcount(costly_yields_) >= 12))
    yields_are_costly_until_ = now + costly_yields_are_shunned;
}

}  // namespace plumb
