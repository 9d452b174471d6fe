#include "src/mpi/window/activity.hpp"

#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

Task Activity::claim(Ref<Activity> activity) {
  activity->claimed_ = true;
  co_await activity->done_;
  activity->task_.rethrow();
}

void Activity::run() {
  const Ref<Activity> last = std::move(self_);
  ListNode<Activity>::unlink();
  --owner_->size_;
  if (!claimed_) owner_->note_end(task_);
}

Activities::~Activities() {
  while (Activity* activity = running_.pop_front()) {
    const Ref<Activity> last = std::move(activity->self_);
    static_cast<Work*>(activity)->unlink();
    activity->task_ = {};
  }
}

Ref<Activity> Activities::launch(int target, Task task) {
  Ref<Activity> activity = make_ref<Activity>();
  activity->task_ = std::move(task);
  activity->task_.start(activity->done_, device().scheduler());
  if (activity->done_.is_set()) {
    note_end(activity->task_);
    return nullptr;
  }
  activity->owner_ = this;
  activity->self_ = activity;
  activity->target_ = target;
  activity->serial_ = launched_++;
  activity->done_.then(*activity);
  running_.push_back(*activity);
  ++size_;
  return activity;
}

void Activities::finish(int target) {
  const uint64_t limit = launched_;
  for (;;) {
    Activity* next = running_.first();
    while (next && target != every_target && next->target_ != target) next = running_.after(*next);
    if (!next || next->serial_ >= limit) return;
    const Ref<Activity> awaited(next);
    device().progress().wait_until([&] { return !awaited->self_; });
  }
}

void Activities::note_end(const Task& task) {
  try {
    task.rethrow();
  } catch (...) {
    note(std::current_exception());
  }
}

}  // namespace plumb::mpi
