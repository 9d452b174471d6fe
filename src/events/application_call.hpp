#pragma once

#include <atomic>
#include <cstdint>

namespace plumb {

class ApplicationCall;
class Events;
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ApplicationCall* innermost_call;

// Hears of the calls of every thread. Null unless a part of the audit needs that.
extern constinit std::atomic<Events*> call_listener;

// One call from the application, to MPI or to the device's API, for as long as it lasts.
//
// A plain call has no listener and is inside no other. One word stands for both conditions, so that
// to tell a listener of a call's end costs the plain ones no instruction.
class ApplicationCall {
 public:
  ApplicationCall(const char* call, void* return_address)
      : name(call),
        caller(return_address),
        link_(reinterpret_cast<uintptr_t>(call_listener.load(std::memory_order_relaxed)) |
              reinterpret_cast<uintptr_t>(innermost_call)) {
    if (is_plain()) [[likely]]
      innermost_call = this;
    else
      begin();
  }
  ApplicationCall(const ApplicationCall&) = delete;
  ApplicationCall& operator=(const ApplicationCall&) = delete;
  ~ApplicationCall() {
    if (is_plain()) [[likely]]
      innermost_call = nullptr;
    else
      end(link_);
  }

  // This thread's innermost, or null.
  static ApplicationCall* current() { return innermost_call; }
  // The call whose callback made this one, or null.
  ApplicationCall* outer() const { return reinterpret_cast<ApplicationCall*>(link_ & ~not_plain); }
  // Nobody will hear of its end.
  bool is_plain() const { return link_ == 0; }

  const char* const name;
  void* const caller;

 private:
  static constexpr uintptr_t not_plain = 1;
  void begin();
  // Of the innermost. Static, so that an entry point keeps no register for `this`.
  static void end(uintptr_t link) noexcept;

  // 0 for a plain call; else the outer one's address, with `not_plain` added.
  uintptr_t link_;
};

// For MPI_Pcontrol. Any thread may call it, at any time, with no lock held.
void set_profiling(bool is_on);
bool is_profiling_wanted();

}  // namespace plumb
