#include "src/instance/process.hpp"

#include <sched.h>
#include <sys/uio.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <future>
#include <mutex>

#include "device/bootstrap/first_cause.hpp"
#include "device/platform/background_thread.hpp"
#include "src/audit/failure/failure.hpp"
#include "src/audit/status_page.hpp"
#include "src/instance/summary.hpp"

namespace plumb {
namespace {

// It is opened first and outlives a failed start, so that the error can end the job in good order.
Bootstrap* current_bootstrap = nullptr;
Instance* current_instance = nullptr;
std::optional<audit::StatusPage>* status_page = nullptr;
bool is_starting = false;

// Null unless a thread has been given the start, and nobody has yet taken its outcome.
std::shared_future<void>* background_start = nullptr;

void meet_launcher() {
  if (current_bootstrap) return;
  std::unique_ptr<Bootstrap> opened;
  {
    const Unlocked unlocked(process_lock);
    opened = open_bootstrap(Settings::from_launcher());
  }
  current_bootstrap = opened.release();
  current_bootstrap->set_active(true);
}

// On a thread of the application's, which gets the spare stack for crashes.
void watch_process() {
  if (status_page) return;
  audit::watch_for_failures(current_bootstrap->identity(), current_instance->settings);
  status_page = new std::optional(audit::StatusPage::create(current_bootstrap->identity()));
}

void make_instance(Settings settings) {
  current_instance = new Instance(std::move(settings), *current_bootstrap, process_lock);
  if (rank_of_process() == 0)
    for (const std::string& line : Settings::unknown_in_environment()) say(line);
}

void start_instance(bool expects_threads) {
  current_instance->start(expects_threads);
  if (rank_of_process() == 0 && current_instance->settings.flag("PLUMB_VERBOSE"))
    std::fputs(summary_of_job(current_instance->device).c_str(), stderr);
}

// Runs the steps of a start, for which other threads wait.
void as_starter(const std::function<void()>& steps) try {
  is_starting = true;
  steps();
  is_starting = false;
} catch (const Error& error) {
  is_starting = false;
  // Ranks mostly share their settings, so rank 0 is left to speak for all.
  if (error.fault() == Fault::setting && rank_of_process() > 0) wait_for_first_cause();
  throw;
} catch (...) {
  is_starting = false;
  throw;
}

void leave_launcher() {
  current_bootstrap->set_active(false);
  delete std::exchange(current_bootstrap, nullptr);
}

// The body of the background thread. Unlike the device's own threads it keeps its creator's
// processors, from which the start reads how the rank is bound.
void start_if_all_come(const Settings& settings) {
  const std::lock_guard held(process_lock);
  as_starter([&] {
    meet_launcher();
    bool have_all_come = false;
    {
      const Unlocked unlocked(process_lock);
      have_all_come = current_bootstrap->await_job();
    }
    if (!have_all_come) return leave_launcher();
    make_instance(settings);
    start_instance(true);
  });
}

// To tell the launcher takes locks of the C library and of PMIx. The code that a signal handler
// interrupted may hold one, as may a thread that is blocked in a read.
void exit_soon_in_any_case(int status) {
  constexpr unsigned seconds_to_tell_launcher = 3;
  static std::atomic<int> exit_status;
  exit_status = status;
  std::signal(SIGALRM, [](int) { _exit(exit_status); });
  alarm(seconds_to_tell_launcher);
  sigset_t alarm_only;
  sigemptyset(&alarm_only);
  sigaddset(&alarm_only, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &alarm_only, nullptr);
}

// Its priority puts it after the last chance to stop, in src/mpi/life/life.cpp.
[[gnu::destructor(102)]] void report_early_exit() {
  if (const Instance* instance = running_instance()) instance->audit->report_early_exit();
}

}  // namespace

constinit Lock process_lock;
void (*finish_start)() = nullptr;

Instance* running_instance() {
  return current_instance && current_instance->has_started() ? current_instance : nullptr;
}

void start_process_in_background(const Settings& settings) {
  // Mostly the other ranks are here by then, and the start does not run beside the application.
  constexpr std::chrono::milliseconds patience(200);
  if (current_instance || is_starting || background_start) return;
  Lock::prepare_process();
  process_lock.stop_skipping();
  std::shared_future<void> start;
  try {
    const SignalsBlocked blocked;
    start = std::async(std::launch::async, start_if_all_come, settings);
  } catch (const std::exception&) {
    // With no thread to spare, the caller will do the start.
    return process_lock.resume_skipping();
  }
  background_start = new std::shared_future(start);
  const Unlocked unlocked(process_lock);
  start.wait_for(patience);
}

bool is_starting_in_background() {
  return background_start &&
         background_start->wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

Instance* await_background_start() {
  while (is_starting_in_background()) {
    const std::shared_future<void> start = *background_start;
    const Unlocked unlocked(process_lock);
    start.wait();
  }
  if (const std::unique_ptr<std::shared_future<void>> start{
          std::exchange(background_start, nullptr)})
    start->get();
  return running_instance();
}

Instance& join_process(const std::function<Settings()>& settings, bool expects_threads) {
  await_background_start();
  while (is_starting) {
    const Unlocked unlocked(process_lock);
    sched_yield();
  }
  if (!running_instance()) {
    if (current_instance) fail(Fault::unavailable, "an earlier attempt to start has failed");
    as_starter([&] {
      Lock::prepare_process();
      meet_launcher();
      make_instance(settings());
      watch_process();
      start_instance(expects_threads);
    });
  }
  watch_process();
  if (*status_page) current_instance->audit->answer_on(**status_page);
  return *current_instance;
}

Ledger stop_process() {
  current_instance->stop();
  const Ledger left = current_instance->ledger;
  current_bootstrap->set_active(false);
  delete std::exchange(current_instance, nullptr);
  delete std::exchange(status_page, nullptr);
  audit::stop_watching_for_failures();
  delete std::exchange(current_bootstrap, nullptr);
  return left;
}

int rank_of_process() { return current_bootstrap ? current_bootstrap->identity().rank : -1; }

// It must work with no memory left, and write the line in one piece.
void say(std::string_view message) {
  char prefix[40] = "plumb: ";
  if (current_bootstrap)
    std::snprintf(prefix, sizeof prefix, "plumb: rank %d: ", current_bootstrap->identity().rank);
  char newline = '\n';
  const iovec parts[] = {{prefix, std::strlen(prefix)},
                         {const_cast<char*>(message.data()), message.size()},
                         {&newline, 1}};
  [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, parts, 3);
}

void abort_job(int status, std::string_view message) {
  std::fflush(stdout);
  if (!audit::tell_failure(message)) say(message);
  exit_soon_in_any_case(status);
  if (current_bootstrap) current_bootstrap->abort(status);
  _exit(status);
}

}  // namespace plumb
