#include "src/mpi/window/epochs.hpp"

#include <algorithm>

#include "src/mpi/construction/construction.hpp"

namespace plumb::mpi {

void Epochs::admit_actively(int target) {
  if (posts_) {
    const auto post = posts_->find(target);
    if (post == posts_->end())
      raise(MPI_ERR_RMA_SYNC, "rank {} is not in the group given to MPI_Win_start", target);
    channel_.progress().wait(post->second.done);
  } else if (!fenced_ || (is_passive() && !lenient_)) {
    raise(
        MPI_ERR_RMA_SYNC,
        "no epoch gives access to rank {}: call MPI_Win_fence, MPI_Win_start or MPI_Win_lock first",
        target);
  }
}

void Epochs::check_no_access_epoch() const {
  if (posts_) raise(MPI_ERR_RMA_SYNC, "MPI_Win_start has not been followed by MPI_Win_complete");
  if (all_) raise(MPI_ERR_RMA_SYNC, "MPI_Win_lock_all has not been followed by MPI_Win_unlock_all");
  if (!locks_.empty()) raise(MPI_ERR_RMA_SYNC, "rank {} is still locked", locks_.begin()->first);
}

void Epochs::fence(bool last) {
  if (!lenient_) check_no_access_epoch();
  path_.flush(every_target);
  wait_for_all(comm_);
  fenced_ = !last;
  path_.report();
}

void Epochs::expect(std::optional<Signals>& signals, const std::vector<int>& ranks, int tag) {
  signals.emplace();
  for (const int rank : ranks) channel_.start((*signals)[rank], rank, tag);
}

void Epochs::post(const std::vector<int>& origins) {
  if (completions_) raise(MPI_ERR_RMA_SYNC, "MPI_Win_post has not been followed by MPI_Win_wait");
  expect(completions_, origins, ControlChannel::complete_tag);
  for (const int origin : origins)
    announcements_.launch(origin, channel_.send(origin, ControlChannel::post_tag, {}));
  if (announcements_.size() != 0) channel_.progress().leave_work();
}

// It does not wait: each target's post is awaited when that target is first accessed.
void Epochs::start(const std::vector<int>& targets) {
  check_no_access_epoch();
  expect(posts_, targets, ControlChannel::post_tag);
}

void Epochs::complete() {
  if (!posts_) raise(MPI_ERR_RMA_SYNC, "no epoch was opened by MPI_Win_start");
  path_.flush(every_target);
  for (auto& [target, post] : *posts_) {
    channel_.progress().wait(post.done);
    channel_.progress().run(channel_.send(target, ControlChannel::complete_tag, {}));
  }
  posts_.reset();
  path_.report();
}

void Epochs::wait() {
  if (!completions_) raise(MPI_ERR_RMA_SYNC, "no epoch was opened by MPI_Win_post");
  for (const auto& entry : *completions_) channel_.progress().wait(entry.second.done);
  completions_.reset();
}

bool Epochs::test() {
  channel_.progress().advance_politely();
  if (completions_ && !std::all_of(completions_->begin(), completions_->end(),
                                   [](const auto& entry) { return entry.second.done.is_set(); }))
    return false;
  wait();
  return true;
}

void Epochs::lock(int target, LockKind kind, bool unchecked) {
  if (posts_ || all_) check_no_access_epoch();
  if (!locks_.try_emplace(target, Held{kind, unchecked}).second)
    raise(MPI_ERR_RMA_SYNC, "rank {} is already locked by this process", target);
  if (!unchecked) path_.lock(target, kind);
}

void Epochs::release(int target, Held held) {
  held.unchecked ? path_.flush(target) : path_.unlock(target, held.kind);
}

void Epochs::unlock(int target) {
  const auto held = locks_.extract(target);
  if (!held) raise(MPI_ERR_RMA_SYNC, "rank {} was not locked by MPI_Win_lock", target);
  release(target, held.mapped());
  path_.report();
}

void Epochs::lock_all(bool unchecked) {
  check_no_access_epoch();
  all_ = Held{LockKind::shared, unchecked};
  if (!unchecked) path_.lock_all();
}

void Epochs::release_all() {
  std::exchange(all_, std::nullopt)->unchecked ? path_.flush(every_target) : path_.unlock_all();
}

void Epochs::unlock_all() {
  if (!all_) raise(MPI_ERR_RMA_SYNC, "no epoch was opened by MPI_Win_lock_all");
  release_all();
  path_.report();
}

void Epochs::reject_flush() {
  raise(MPI_ERR_RMA_SYNC, "no rank is locked: call MPI_Win_lock or MPI_Win_lock_all first");
}

void Epochs::leave() {
  if (all_) release_all();
  for (const auto& [target, held] : std::exchange(locks_, {})) release(target, held);
  path_.flush(every_target);
}

}  // namespace plumb::mpi
