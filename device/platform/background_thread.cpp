#include "device/platform/background_thread.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace plumb {
namespace {

void use_parents_processors_too() {
  cpu_set_t own[4];
  cpu_set_t parents[4];
  if (sched_getaffinity(0, sizeof own, own) != 0 ||
      sched_getaffinity(getppid(), sizeof parents, parents) != 0)
    return;
  CPU_OR_S(sizeof own, own, own, parents);
  sched_setaffinity(0, sizeof own, own);
}

}  // namespace

SignalsBlocked::SignalsBlocked() {
  sigset_t blocked;
  sigfillset(&blocked);
  // A fault belongs to the thread that makes it, and would kill the process unreported if blocked.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before_);
}

SignalsBlocked::~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

std::thread start_background_thread(const char* name, std::function<void()> body) {
  const SignalsBlocked blocked;
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    prctl(PR_SET_TIMERSLACK, 1000UL);
    use_parents_processors_too();
    body();
  });
}

}  // namespace plumb
