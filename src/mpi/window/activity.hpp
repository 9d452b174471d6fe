#pragma once

#include "device/core/ref.hpp"
#include "device/core/task.hpp"

namespace plumb::mpi {

class Activities;

// In place of a rank.
inline constexpr int every_target = -1;

// A coroutine that goes on after the call that started it.
class Activity final : public Counted, public ListNode<Activity>, Work {
 public:
  // Makes its failure the awaiter's to report, instead of its owner's.
  static Task claim(Ref<Activity> activity);

 private:
  friend class Activities;
  void run() override;

  Activities* owner_ = nullptr;
  Ref<Activity> self_;  // while it runs
  int target_ = 0;
  uint64_t serial_ = 0;
  bool claimed_ = false;
  Signal done_;
  Task task_;
};

// Activities in the order in which they began. Its end stops those that still run.
class Activities {
 public:
  Activities() = default;
  ~Activities();

  // Null if the task has already ended.
  Ref<Activity> launch(int target, Task task);
  // Waits for those begun so far, for one target or for every_target.
  void finish(int target);
  size_t size() const { return size_; }
  // For work that is no activity.
  void note(const std::exception_ptr& failure) {
    if (!failure_) failure_ = failure;
  }
  // Throws, once, the first failure that nobody had claimed.
  void report() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  friend class Activity;
  void note_end(const Task& task);

  List<Activity, Activity> running_;
  size_t size_ = 0;
  uint64_t launched_ = 0;
  std::exception_ptr failure_;
};

}  // namespace plumb::mpi
