// A waiter announces itself and then tries the lock; a holder releases it and then looks for
// waiters. Both use sequentially consistent operations, so at least one sees the other.
#include "src/mpi/window/node_locks.hpp"

#include "device/platform/clock.hpp"

namespace plumb::mpi {
namespace {

// A newcomer lets those who wait go first, but only for so long: they may be waiting for a holder
// that is waiting for the newcomer.
constexpr int turns_given_way = 50;
constexpr int64_t turn_nanoseconds = 1000;

}  // namespace

bool NodeLocks::try_lock(int target, LockKind kind) {
  std::atomic<int32_t>& holders = area_[target].holders;
  const bool exclusive = kind == LockKind::exclusive;
  for (int32_t seen = holders.load(); exclusive ? seen == 0 : seen >= 0;)
    if (holders.compare_exchange_weak(seen, exclusive ? -1 : seen + 1)) return true;
  return false;
}

bool NodeLocks::try_lock_in_turn(int target, LockKind kind) {
  for (int turn = 0; turn < turns_given_way && area_[target].waiters.load() != 0; ++turn)
    give_way(turn_nanoseconds);
  return try_lock(target, kind);
}

void NodeLocks::lock(int target, LockKind kind) {
  if (!try_lock_in_turn(target, kind)) wait_for_lock(target, kind, INT64_MAX);
}

bool NodeLocks::wait_for_lock(int target, LockKind kind, int64_t deadline) {
  std::atomic<uint32_t>& wants_notice = area_[channel_.rank()].wants_notice;
  bool locked = false;
  ++area_[target].waiters;
  channel_.progress().wait_until([&] {
    if (wants_notice.load() == 0) wants_notice.store(1);
    locked = try_lock(target, kind);
    return locked || now_nanoseconds() > deadline;
  });
  --area_[target].waiters;
  return locked;
}

void NodeLocks::unlock(int target, LockKind kind) {
  RankState& state = area_[target];
  const int32_t change = kind == LockKind::exclusive ? 1 : -1;
  if ((state.holders += change) == 0 && state.waiters.load() != 0) wake_waiters();
}

void NodeLocks::wake_waiters() {
  for (int rank = 0; rank < channel_.size(); ++rank) {
    std::atomic<uint32_t>& wants_notice = area_[rank].wants_notice;
    if (rank != channel_.rank() && wants_notice.load() != 0 && wants_notice.exchange(0) != 0)
      notices_.send(rank);
  }
}

// It waits only so long while it holds others, which the holder of the next may want. Without any
// such wait, ranks that poll their own windows would keep it out for ever.
void NodeLocks::lock_all() {
  for (int64_t patience = 1'000'000;; patience = std::min<int64_t>(2 * patience, 100'000'000)) {
    int held = 0;
    while (held < channel_.size() &&
           (try_lock_in_turn(held, LockKind::shared) ||
            wait_for_lock(held, LockKind::shared, now_nanoseconds() + patience)))
      ++held;
    if (held == channel_.size()) return;
    unlock_first(held);
    lock(held, LockKind::shared);
    unlock(held, LockKind::shared);
  }
}

void NodeLocks::unlock_first(int ranks) {
  for (int rank = 0; rank < ranks; ++rank) unlock(rank, LockKind::shared);
}

}  // namespace plumb::mpi
