// Operations that are under way.
//
// The contract of every callback, and of every coroutine that a request resumes:
//
// - It runs exactly once, after its operation has ended, and by the end of `Device::finalize`.
// - It never runs inside the call that registers it. It runs inside a later call that makes
//   progress on the device, MPI's included, on the thread that made that call, with no lock held.
//   Plumb's helper thread moves operations meanwhile, but runs no function of the caller's.
// - It may call anything but `Device::finalize`. A blocking call holds up the call that it runs in,
//   and runs other callbacks meanwhile. Callbacks run in no agreed order, so a collective that one
//   calls needs a geometry that nothing else is using for collectives.
// - If it throws, the other callbacks still run, and the next `Device::progress` or `finalize`
//   throws Error::Kind::callback.
#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <functional>
#include <utility>

#include "plumb/error.hpp"

#pragma GCC visibility push(default)
namespace plumb::v1 {

// How an operation ended.
struct Status {
  // Of the message that was received or found; else -1, -1 and 0.
  int source = -1;
  int tag = -1;
  size_t bytes = 0;
  // Of an exchange, if either half was.
  bool is_cancelled = false;
  // What `wait` throws. Only a callback can see it set.
  std::exception_ptr failure;
};

// To destroy one that is pending and has no callback is a mistake, which the next
// `Device::progress` or `finalize` throws. A receive is then cancelled if it can be. Anything else
// goes on, since other ranks count on it, so its memory must stay. But one that an exception
// destroys is given up at once, and other ranks may then wait for ever.
class Request {
 public:
  // Empty, like one that has been moved from.
  Request() = default;
  Request(Request&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Request& operator=(Request&& other) noexcept {
    Request old(std::move(*this));
    state_ = std::exchange(other.state_, nullptr);
    return *this;
  }
  ~Request();

  // Starts a prepared request, which must not be pending.
  void start();
  // Makes progress, and tells whether the operation has ended. If so, `wait` returns at once.
  bool test();
  // Throws if the operation failed.
  Status wait();
  // For this run of the operation, which may have ended already. The request may then be destroyed.
  void then(std::function<void(const Status&)> callback);
  // Asks a transfer to end without moving data. Its status tells whether that came in time.
  void cancel();

  // `co_await request` gives what `wait` would.
  class Awaiter {
   public:
    explicit Awaiter(Request& request) : request_(request) {}
    Awaiter(const Awaiter&) = delete;
    ~Awaiter() {
      if (is_suspended_) request_.withdraw_callback();
    }
    bool await_ready() const { return request_.has_ended(); }
    // Another thread may resume the coroutine, and so destroy this, before `then` returns.
    void await_suspend(std::coroutine_handle<> coroutine) try {
      is_suspended_ = true;
      request_.then([coroutine](const Status&) { coroutine.resume(); });
    } catch (...) {
      is_suspended_ = false;
      throw;
    }
    Status await_resume() {
      is_suspended_ = false;
      return request_.wait();
    }

   protected:
    Request& request_;

   private:
    bool is_suspended_ = false;
  };
  Awaiter operator co_await() { return Awaiter(*this); }

 private:
  friend struct Internals;
  struct [[gnu::visibility("hidden")]] State;
  bool has_ended() const;
  void withdraw_callback() noexcept;

  State* state_ = nullptr;
};

// A coroutine that awaits requests and other tasks, for those who have no such type of their own.
// It starts when it is awaited, or given to `Device::run`.
class [[nodiscard]] Task {
 public:
  struct promise_type {
    struct Finish : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        void* const parent = self.promise().parent.exchange(&self.promise());
        return parent ? std::coroutine_handle<>::from_address(parent) : std::noop_coroutine();
      }
    };
    Task get_return_object() {
      return Task(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Finish final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }
    bool has_ended() const { return parent == this; }

    // Null, then the coroutine that waits for this one, if any, and at the end this promise itself.
    // It may end on one thread while its parent suspends on another.
    std::atomic<void*> parent = nullptr;
    bool has_started = false;
    std::exception_ptr failure;
  };

  Task(Task&& other) noexcept : coroutine_(std::exchange(other.coroutine_, nullptr)) {}
  ~Task() {
    if (coroutine_) coroutine_.destroy();
  }

  struct Awaiter {
    // A child runs as a plain call, and its parent suspends only if it did.
    bool await_ready() const {
      if (!std::exchange(child.promise().has_started, true))
        child.resume();
      else if (!child.promise().has_ended())
        throw Error(Error::Kind::invalid_argument, "co_await: the task is awaited already");
      return child.promise().has_ended();
    }
    bool await_suspend(std::coroutine_handle<> parent) const {
      void* nobody = nullptr;
      return child.promise().parent.compare_exchange_strong(nobody, parent.address());
    }
    void await_resume() const {
      if (child.promise().failure) std::rethrow_exception(child.promise().failure);
    }
    std::coroutine_handle<promise_type> child;
  };
  Awaiter operator co_await() const {
    if (!coroutine_)
      throw Error(Error::Kind::invalid_argument, "co_await: the task has been moved from");
    return {coroutine_};
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> coroutine) : coroutine_(coroutine) {}
  std::coroutine_handle<promise_type> coroutine_;
};

}  // namespace plumb::v1
#pragma GCC visibility pop
