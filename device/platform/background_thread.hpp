#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace plumb {

// A thread that is started while this lives takes none of the application's signals: the
// application may block one in all of its own threads, and wait for it.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

 private:
  sigset_t before_;
};

// A thread of the library's own. It takes none of the application's signals, its short sleeps are
// punctual, and it may run on any processor that the launcher may, so that it finds a free one.
std::thread start_background_thread(const char* name, std::function<void()> body);

}  // namespace plumb
