#pragma once

#include <atomic>
#include <exception>
#include <thread>

#include "device/bootstrap/bootstrap.hpp"

namespace plumb {

struct ProgressGroup;

// The thread that drives a device while the application is outside it. It starts when work is first
// left, or with a transport that must be kept alive. It is in one of two states.
//
// Resting, it sleeps until the doorbell rings, which whoever leaves work arms for it.
// Napping, it has found the application making calls of its own. The doorbell is then not armed, so
// that messages cost nothing more, and it looks again after a while. A peer that has waited, or a
// call that leaves long work, cuts the nap short.
class Helper {
 public:
  Helper(const Settings& settings, ProgressGroup& group, Bootstrap& bootstrap);
  ~Helper() { stop(); }

  // These three need the whole lock, and the last two drop it.
  void start();
  // From now on it only keeps transports alive, so that operations may be abandoned.
  void stop_working();
  void stop();

  // Otherwise it only keeps transports alive.
  bool is_enabled() const { return is_enabled_; }
  bool is_running() const { return is_running_; }
  bool is_napping() const { return is_napping_.load(std::memory_order_relaxed); }
  // The next packet wakes it, unless a waiting thread is there for that.
  void arm();
  // A thread begins to wait, and will take what comes. True if the doorbell was armed for the
  // helper.
  bool note_wait();
  // Wakes it now.
  void call();
  // Throws, once, what a transport threw at it.
  void throw_failure() {
    if (has_failure_.load(std::memory_order_relaxed)) [[unlikely]]
      rethrow_failure();
  }

 private:
  void run();
  // Each returns the nanoseconds until the next visit.
  int64_t visit();
  int64_t visit_under_lock(bool may_work);
  int64_t work();
  int64_t nap();

  bool try_disarm();
  bool application_stays_away();
  void pause_until(int64_t time);
  bool has_been_left_work() const;
  bool is_waited_for() const;
  bool advance();
  void keep_transports_alive();
  int64_t longest_neglect() const;
  int64_t polling_interval() const;
  void note_failure();
  void rethrow_failure();
  void end_job_if_failure_is_old();

  ProgressGroup& group_;
  Bootstrap& bootstrap_;
  bool is_enabled_;
  bool is_running_ = false;
  bool is_running_work_ = false;
  std::atomic<bool> is_napping_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> has_failure_ = false;
  std::atomic<uint32_t> needless_armings_ = 0;
  std::exception_ptr failure_;
  std::thread thread_;

  // The rest is the thread's own.
  bool must_keep_alive_ = true;
  uint32_t calls_seen_ = 0;
  int64_t last_movement_ = 0;
  int64_t failed_at_ = 0;
  bool shares_cores_ = false;
};

}  // namespace plumb
