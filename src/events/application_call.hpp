#pragma once

namespace plumb {

class ApplicationCall;
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ApplicationCall* innermost_call;

// One call from the application, to MPI or to the device's API, for as long as it lasts.
class ApplicationCall {
 public:
  ApplicationCall(const char* call, void* return_address) : name(call), caller(return_address) {
    innermost_call = this;
  }
  ApplicationCall(const ApplicationCall&) = delete;
  ApplicationCall& operator=(const ApplicationCall&) = delete;
  ~ApplicationCall() { innermost_call = outer_; }

  // This thread's innermost, or null.
  static ApplicationCall* current() { return innermost_call; }

  const char* const name;
  void* const caller;

 private:
  ApplicationCall* outer_ = innermost_call;
};

}  // namespace plumb
