#pragma once

#include <atomic>

namespace plumb {

class ApplicationCall;
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ApplicationCall* innermost_call;

// Hears of each call of any thread as it begins, before it has taken any lock.
class CallListener {
 public:
  virtual void entering(const ApplicationCall& call) = 0;

 protected:
  ~CallListener() = default;
};
// Null unless the audit is on.
extern constinit std::atomic<CallListener*> call_listener;

// One call from the application, to MPI or to the device's API, for as long as it lasts.
class ApplicationCall {
 public:
  ApplicationCall(const char* call, void* return_address) : name(call), caller(return_address) {
    innermost_call = this;
    if (CallListener* listener = call_listener.load(std::memory_order_acquire)) [[unlikely]]
      listener->entering(*this);
  }
  ApplicationCall(const ApplicationCall&) = delete;
  ApplicationCall& operator=(const ApplicationCall&) = delete;
  ~ApplicationCall() { innermost_call = outer_; }

  // This thread's innermost, or null.
  static ApplicationCall* current() { return innermost_call; }
  // The call whose callback made this one, or null.
  const ApplicationCall* outer() const { return outer_; }

  const char* const name;
  void* const caller;

 private:
  ApplicationCall* outer_ = innermost_call;
};

}  // namespace plumb
