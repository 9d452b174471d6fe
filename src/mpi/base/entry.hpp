#pragma once

#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

// One call from the application, for as long as it lasts. It holds the library's lock.
class Entry {
 public:
  Entry(const char* call, void* return_address) : name(call), caller(return_address) {
    if (!library().lock.try_lock()) [[unlikely]]
      wait_for_lock(call);
    current_ = this;
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() {
    current_ = outer_;
    library().lock.unlock();
  }

  // This thread's innermost call, or null.
  static Entry* current() { return current_; }

  const char* const name;
  void* const caller;

 private:
  // Ends the job if this thread holds the lock itself.
  [[gnu::cold]] static void wait_for_lock(const char* call);

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Entry* current_ = nullptr;
  Entry* outer_ = current_;
};

}  // namespace plumb::mpi
