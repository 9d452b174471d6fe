#pragma once

#include <coroutine>
#include <exception>
#include <new>
#include <utility>

#include "device/core/pool.hpp"
#include "device/core/scheduler.hpp"

namespace plumb {

// A coroutine that starts when it is awaited or started. Exceptions pass to whoever awaits it.
// Destroying a suspended task unwinds it. Its frame comes from `first_argument.pool()` where that
// exists, and else from the heap.
//
// GCC 12 miscompiles `co_await` inside a condition or beside `?:`, `&&` and `||`: write each
// `co_await` as a statement of its own.
class [[nodiscard]] Task {
 public:
  using promise_type = TaskPromise;

  Task() = default;
  Task(Task&& other) noexcept : coroutine_(std::exchange(other.coroutine_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(coroutine_, other.coroutine_);
    return *this;
  }
  ~Task() {
    if (coroutine_) coroutine_.destroy();
  }

  // Runs up to the first wait. A default-constructed task has nothing to do, and is done.
  void start() {
    if (coroutine_) coroutine_.resume();
  }
  // The same, and sets `finished` at the end.
  void start(Signal& finished, Scheduler& scheduler);
  // For a task that has started and is not done.
  void set_when_done(Signal& finished, Scheduler& scheduler);
  // For a task that no other awaits. It holds for all that this one awaits.
  void set_thread_rule(ThreadRule rule);
  bool done() const { return !coroutine_ || coroutine_.done(); }
  // Throws what the finished task threw.
  void rethrow() const;

  // A child runs as a plain call, and the parent suspends only if the child did. A loop of awaits
  // that finish at once so uses no stack, even where tail calls are not optimised.
  bool await_ready() {
    start();
    return done();
  }
  void await_suspend(std::coroutine_handle<TaskPromise> parent);
  void await_resume() const { rethrow(); }

 private:
  friend TaskPromise;
  explicit Task(std::coroutine_handle<promise_type> coroutine) : coroutine_(coroutine) {}
  std::coroutine_handle<promise_type> coroutine_;
};

class TaskPromise {
 public:
  template <class First, class... Rest>
  requires requires(First& first) { static_cast<Pool&>(first.pool()); }
  static void* operator new(size_t bytes, First& first, Rest&...) {
    Pool& pool = first.pool();
    return &(new (pool.allocate(bytes + sizeof(Prefix))) Prefix{&pool})[1];
  }
  static void* operator new(size_t bytes) {
    return &(new (::operator new(bytes + sizeof(Prefix))) Prefix{nullptr})[1];
  }
  static void operator delete(void* frame, size_t bytes) {
    Prefix* prefix = static_cast<Prefix*>(frame) - 1;
    if (prefix->pool) return prefix->pool->release(prefix, bytes + sizeof(Prefix));
    ::operator delete(prefix);
  }

  Task get_return_object() { return Task(std::coroutine_handle<TaskPromise>::from_promise(*this)); }
  std::suspend_always initial_suspend() noexcept { return {}; }
  auto final_suspend() noexcept {
    struct Finish : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<TaskPromise> self) noexcept {
        TaskPromise& promise = self.promise();
        if (promise.finished_) promise.finished_->set(*promise.scheduler_);
        if (promise.parent_) return promise.parent_;
        return std::noop_coroutine();
      }
    };
    return Finish{};
  }
  void return_void() {}
  void unhandled_exception() { failure_ = std::current_exception(); }

 private:
  friend class Task;
  friend class Resumption;
  struct alignas(std::max_align_t) Prefix {
    Pool* pool;
  };
  std::coroutine_handle<TaskPromise> parent_;
  Signal* finished_ = nullptr;
  Scheduler* scheduler_ = nullptr;
  std::exception_ptr failure_;
  ThreadRule thread_rule_;
};

inline void Task::start(Signal& finished, Scheduler& scheduler) {
  if (!coroutine_) return finished.set(scheduler);
  set_when_done(finished, scheduler);
  coroutine_.resume();
}

inline void Task::set_when_done(Signal& finished, Scheduler& scheduler) {
  coroutine_.promise().finished_ = &finished;
  coroutine_.promise().scheduler_ = &scheduler;
}

inline void Task::set_thread_rule(ThreadRule rule) {
  if (coroutine_) coroutine_.promise().thread_rule_ = rule;
}

inline void Task::rethrow() const {
  if (coroutine_ && coroutine_.promise().failure_) [[unlikely]]
    std::rethrow_exception(coroutine_.promise().failure_);
}

inline void Task::await_suspend(std::coroutine_handle<TaskPromise> parent) {
  coroutine_.promise().parent_ = parent;
}

}  // namespace plumb
