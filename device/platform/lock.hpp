#pragma once

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#else
// glibc tells only from 2.32. Before that the lock is always taken, though mostly by its bias.
inline constexpr char __libc_single_threaded = 0;
#endif

#include <atomic>
#include <cstdint>

// This folder wraps the operating system and the processor: shared memory, futexes, files, threads
// and where they run. This header has the lock.
namespace plumb {

// The lock of a device, or of one of its shards; not recursive.
//
// It costs nothing until the process has a second thread. From then on it is taken at any thread
// level, since some libraries call MPI from threads without having asked to. The first thread that
// takes it many times in a row becomes its owner, and pays two plain stores. Another thread revokes
// that bias with `membarrier`, and the owner earns it again in the same way. tests/model/lock.pml
// checks the hand-over.
//
// A lock may have parts. To take it is then to take them all, so a thread that holds one part may
// read whatever the whole guards.
class alignas(64) Lock {
 public:
  // Lets locks be biased, if the kernel allows it. Once there are threads that takes milliseconds,
  // and is left undone.
  static void prepare_process();

  // It may fail although the lock is free.
  bool try_lock() { return __libc_single_threaded || try_lock_by_bias(); }
  void lock() {
    if (!try_lock()) [[unlikely]]
      lock_by_exchange();
  }
  void unlock() {
    if (__libc_single_threaded) [[likely]]
      return;
    if (holder_.load(std::memory_order_relaxed) == this_thread()) return unlock_by_exchange();
    owner_is_inside_.store(false, std::memory_order_release);
  }
  // For a caller that has skipped the lock, and is about to start a thread that takes it.
  void stop_skipping() {
    if (!is_itself_held_here()) lock_by_exchange();
  }
  // If that thread could not be started. While the process has no other, `unlock` does nothing.
  void resume_skipping() {
    if (__libc_single_threaded && is_itself_held_here()) unlock_by_exchange();
  }

  // By a holder that must not become the owner, since no other thread could after it.
  void decline_bias() { streak_ = 0; }

  // Whether `lock` would wait for this very thread, as in a signal handler that interrupted a
  // holder.
  bool is_held_here() const { return is_itself_held_here() || find_part_held_here(); }
  // True while another thread waits for the lock.
  bool contended() const { return waiters_.load(std::memory_order_relaxed) != 0; }

  // The rest is for a caller that holds the whole or one part.
  bool has_parts() const { return first_part_.load(std::memory_order_relaxed) != nullptr; }
  bool is_whole_held() const { return !has_parts() || is_itself_held_here(); }
  Lock* part_held_alone() const { return is_whole_held() ? nullptr : find_part_held_here(); }

  // By a holder of the whole. False while the lock is biased, since no other thread wants it then.
  bool try_add_part(Lock& part);
  void remove_parts();

 private:
  static const void* this_thread() { return __builtin_thread_pointer(); }
  bool try_lock_by_bias() {
    if (owner_.load(std::memory_order_relaxed) != this_thread() ||
        owner_is_inside_.load(std::memory_order_relaxed))
      return false;
    owner_is_inside_.store(true, std::memory_order_relaxed);
    // The revoker's `membarrier` makes this a full fence.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (is_biased_.load(std::memory_order_relaxed)) [[likely]]
      return true;
    owner_is_inside_.store(false, std::memory_order_release);
    return false;
  }
  bool is_itself_held_here() const {
    return holder_.load(std::memory_order_relaxed) == this_thread() ||
           (owner_.load(std::memory_order_relaxed) == this_thread() &&
            owner_is_inside_.load(std::memory_order_relaxed));
  }
  Lock* find_part_held_here() const;
  void lock_by_exchange();
  void unlock_by_exchange();
  void revoke_bias();
  template <class Condition>
  void wait_until(Condition condition);

  // Of the thread that has taken it by exchange.
  std::atomic<const void*> holder_{nullptr};
  std::atomic<const void*> owner_{nullptr};
  std::atomic<bool> owner_is_inside_{false};
  std::atomic<bool> is_biased_{false};
  std::atomic<uint32_t> waiters_{0};
  // The thread that last took it by exchange, and how often in a row.
  const void* last_holder_ = nullptr;
  uint32_t streak_ = 0;
  std::atomic<Lock*> first_part_{nullptr};
  Lock* next_part_ = nullptr;
};

// Drops a held lock, or the one part of it that is held, for a scope: around users' callbacks, and
// around calls that may block.
class Unlocked {
 public:
  explicit Unlocked(Lock& lock) : lock_(lock.is_whole_held() ? lock : *lock.part_held_alone()) {
    lock_.unlock();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock_.lock(); }

 private:
  Lock& lock_;
};

// Trades one part of a lock for the whole, for a scope. Other threads may run at either end of it.
// It does nothing for a caller that holds the whole.
class WholeLock {
 public:
  explicit WholeLock(Lock& whole) : whole_(whole), part_(whole.part_held_alone()) {
    if (!part_) [[likely]]
      return;
    part_->unlock();
    whole_.lock();
  }
  WholeLock(const WholeLock&) = delete;
  WholeLock& operator=(const WholeLock&) = delete;
  ~WholeLock() {
    if (!part_) [[likely]]
      return;
    whole_.unlock();
    part_->lock();
  }
  bool has_traded() const { return part_ != nullptr; }

 private:
  Lock& whole_;
  Lock* part_;
};

}  // namespace plumb
