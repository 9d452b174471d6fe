#pragma once

#include <sys/single_threaded.h>

#include <atomic>
#include <cstdint>

namespace plumb {

// The one lock of a device; not recursive. It costs nothing until the process has a second thread.
// From then on it is taken at any thread level, since some libraries call MPI from threads without
// having asked to. A thread that could call starts only outside the lock, never while it is
// skipped.
class Lock {
 public:
  bool try_lock() {
    if (__libc_single_threaded) [[likely]]
      return true;
    const void* nobody = nullptr;
    return holder_.compare_exchange_strong(nobody, __builtin_thread_pointer(),
                                           std::memory_order_acquire);
  }
  void lock() {
    if (!try_lock()) [[unlikely]]
      lock_contended();
  }
  void unlock() { holder_.store(nullptr, std::memory_order_release); }
  // Whether `lock` would wait for this very thread, as in a signal handler that interrupted a
  // holder.
  bool is_held_here() const {
    return holder_.load(std::memory_order_relaxed) == __builtin_thread_pointer();
  }
  // True while another thread waits for the lock.
  bool contended() const { return waiters_.load(std::memory_order_relaxed) != 0; }

 private:
  void lock_contended();
  std::atomic<const void*> holder_{nullptr};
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
