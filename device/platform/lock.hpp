#pragma once

#include <atomic>
#include <cstdint>

namespace plumb {

// The one lock of a device. It does nothing until enabled, and is not recursive.
class Lock {
 public:
  // Neither may be called with the lock held.
  void enable() {
    held_.store(0, std::memory_order_relaxed);
    enabled_ = true;
  }
  void disable() { enabled_ = false; }
  bool enabled() const { return enabled_; }

  void lock() {
    if (enabled_ && held_.exchange(1, std::memory_order_acquire) != 0) [[unlikely]]
      lock_contended();
  }
  void unlock() {
    if (enabled_) held_.store(0, std::memory_order_release);
  }
  // True while another thread waits for the lock.
  bool contended() const { return waiters_.load(std::memory_order_relaxed) != 0; }

 private:
  void lock_contended();
  bool enabled_ = false;
  std::atomic<uint32_t> held_{0};
  std::atomic<uint32_t> waiters_{0};
};

// Drops a held lock for a scope: around users' callbacks, and around calls that may block.
class Unlocked {
 public:
  explicit Unlocked(Lock& lock) : lock_(lock) { lock_.unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock_.lock(); }

 private:
  Lock& lock_;
};

}  // namespace plumb
