#include "src/tools/plumbrun/supervisor.hpp"

#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <cstring>

#include "device/bootstrap/first_cause.hpp"
#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "src/tools/plumbrun/debugging.hpp"

namespace plumb::launch {
namespace {

// Ranks that are failing for the same reason get this long to say so.
constexpr int64_t last_words = 250 * millisecond;
// How long a vanished rank's process, or its wrapper, has to be reaped, which tells how it ended.
constexpr int64_t reaping_time = 2 * second;
static_assert(reaping_time < first_cause_nanoseconds);
// How long processes that the ranks leave in the background may go on.
constexpr int64_t leftover_time = 2 * second;

// True, once, when the time has come.
bool passed(int64_t& deadline, Watch& watch) {
  const bool due = now_nanoseconds() >= deadline;
  watch.wake_at(deadline);
  if (due) deadline = no_deadline;
  return due;
}

bool leaks_are_errors(const Options& options) {
  Environment environment;
  environment.assign(options.environment);
  return lower_case(environment.get("PLUMB_LEAKS")) == "error";
}

}  // namespace

Supervisor::Supervisor(const Options& options, const Settings& settings, const sigset_t& signals)
    : options_(options),
      spawn_seconds_(settings.integer("PLUMB_SPAWN_SECONDS")),
      signals_(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)),
      listener_(options.serve ? FileDescriptor(STDIN_FILENO) : listen_for_ranks()),
      starter_(options, output_, address_of_listener(listener_)) {
  if (!signals_) fail_with_errno("cannot watch for signals");
  if (options.timeout_seconds > 0)
    timeout_at_ = now_nanoseconds() + options.timeout_seconds * second;
}

int Supervisor::run() {
  start_first_job();
  while (!jobs_.empty() || has_children_) turn();

  clients_.clear();
  listener_ = {};
  leftovers_at_ = signal_at_ = timeout_at_ = no_deadline;
  for (Sink& sink : output_.sinks()) sink.close_streams();
  if (std::string report = starter_.valgrind_logs().report(ending_); !report.empty())
    output_.error().say(std::move(report));
  if (!has_joined_ && status_ == 0 && options_.launch && leaks_are_errors(options_))
    output_.say("no rank started MPI on Plumb, so --leaks=error has checked nothing");
  if (interrupted_) kill_at_ = now_nanoseconds() + last_words;
  while (!output_.idle()) {
    if (interrupted_ && kill_at_ == no_deadline) break;
    turn();
  }
  return status_;
}

void Supervisor::start_first_job() {
  LaunchedJob& job = add_job();
  if (options_.serve) {
    job.ranks.push_back({.job = &job, .lost_at = now_nanoseconds() + spawn_seconds_ * second});
    has_children_ = false;
    return;
  }
  starter_.start(job, options_.programs, working_folder(), 0);
  has_children_ = options_.launch;
  // The rank that reads standard input now holds it alone, so its writer sees when it is closed.
  dup2(FileDescriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
}

void Supervisor::turn() {
  Watch watch;
  check_deadlines(watch);
  watch.add(signals_.get(), POLLIN);
  watch.add(listener_.get(), POLLIN);
  for (const Client& client : clients_) watch.add(client.channel.descriptor(), POLLIN);
  for (const Sink& sink : output_.sinks()) sink.prepare(watch);
  watch.wait();

  for (Sink& sink : output_.sinks()) {
    sink.advance(watch);
    if (const int error = sink.take_error(); error == EPIPE) {
      end_all(128 + SIGPIPE, 0);
    } else if (error != 0) {
      output_.say(fmt::format("cannot write the job's output: {}", std::strerror(error)));
      note_status(1);
    }
  }
  for (Client& client : clients_)
    if (watch.fired(client.channel.descriptor())) serve(client);
  if (watch.fired(listener_.get())) accept_clients();
  if (watch.fired(signals_.get())) take_signals();

  clients_.remove_if([](const Client& client) { return !client.open(); });
  jobs_.remove_if([](const LaunchedJob& job) {
    return std::all_of(job.ranks.begin(), job.ranks.end(),
                       [](const Rank& rank) { return rank.finished; });
  });
}

void Supervisor::check_deadlines(Watch& watch) {
  for (LaunchedJob& job : jobs_) {
    if (passed(job.spawn_deadline, watch))
      abandon(job, fmt::format("the spawned processes did not all call MPI_Init within {} s "
                               "(PLUMB_SPAWN_SECONDS)",
                               spawn_seconds_));
    for (Rank& rank : job.ranks)
      if (passed(rank.lost_at, watch)) {
        blame(rank, "ended without calling MPI_Finalize", 1, 0);
        review(rank);
      }
  }
  if (passed(timeout_at_, watch)) {
    output_.say(
        fmt::format("the job has run for {} s (--timeout); ending it", options_.timeout_seconds));
    if (std::string status = has_joined_ && !ending_ ? status_of_own_ranks() : ""; !status.empty())
      output_.error().say(std::move(status));
    end_all(timeout_status, 0);
  }
  if (jobs_.empty() && has_children_ && !ending_) tend_leftovers(watch);
  if (passed(signal_at_, watch)) {
    for (const pid_t process : descendants_of(getpid())) kill(process, end_signal_);
    // A member that is no descendant, such as the process that --serve serves.
    for (const Client& client : clients_)
      if (client.rank && client.rank->child == 0) kill(client.process, end_signal_);
  }
  if (passed(kill_at_, watch)) {
    kill_and_reap_descendants();
    clients_.clear();
    jobs_.clear();
    has_children_ = false;
  }
}

void Supervisor::tend_leftovers(Watch& watch) {
  const int64_t now = now_nanoseconds();
  leftovers_at_ = std::min(leftovers_at_, now + leftover_time);
  // They are not all children, so no signal tells when one ends or detaches itself.
  watch.wake_at(now + 20 * millisecond);
  const std::vector<pid_t> attached = starter_.leftovers().attached();
  if (status_ == 0 && attached.empty()) has_children_ = false;
  if (!has_children_ || now < leftovers_at_) return;
  if (leftover_signal_ == SIGTERM) output_.say("ending the processes that the ranks left running");
  if (status_ != 0) return end_all(status_, 0);
  for (const pid_t process : attached) kill(process, leftover_signal_);
  leftover_signal_ = SIGKILL;
  leftovers_at_ = now + second;
}

void Supervisor::take_signals() {
  signalfd_siginfo received{};
  while (read(signals_.get(), &received, sizeof received) == sizeof received) {
    const int signal = static_cast<int>(received.ssi_signo);
    if (signal == orphaned_signal) {
      kill_and_reap_descendants();
      _exit(1);
    } else if (signal == SIGCHLD) {
      reap_children();
    } else if (signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGALRM) {
      for (const LaunchedJob& job : jobs_)
        for (const Rank& rank : job.ranks)
          if (rank.member != 0 || rank.child != 0)
            kill(rank.member ? rank.member : rank.child, signal);
    } else if (signal != SIGPIPE) {
      if (!ending_)
        output_.say(fmt::format("got signal {} ({}); ending the job", signal, strsignal(signal)));
      interrupted_ = true;
      // A terminal sends its signals to the ranks as well.
      end_all(128 + signal, 0, received.ssi_code == SI_KERNEL ? 0 : signal);
    }
  }
}

void Supervisor::reap_children() {
  int wait_status = 0;
  pid_t child = 0;
  while ((child = waitpid(-1, &wait_status, WNOHANG)) > 0)
    for (LaunchedJob& job : jobs_)
      for (Rank& rank : job.ranks) {
        if (rank.child != child) continue;
        // Its last messages come first. A process that it forked may keep its channel open.
        for (Client& client : clients_) {
          if (client.rank == &rank) serve(client);
          if (client.rank == &rank && client.process == child) drop(client);
        }
        rank.child = 0;
        rank.wait_status = wait_status;
        review(rank);
      }
  has_children_ = child == 0;
}

void Supervisor::review(Rank& rank) {
  const int status = status_of_end(rank.wait_status);
  if (rank.child != 0) {
    // The child is about to be reaped, with a better account of the end, unless it is a wrapper.
    if (!rank.active || ending_) return;
    rank.vanished_at = std::min(rank.vanished_at, now_nanoseconds());
    rank.lost_at = now_nanoseconds() + reaping_time;
    return;
  }
  // A wrapper that succeeds may leave its MPI program running.
  if (rank.finished || (rank.member != 0 && status == 0)) return;

  const std::string end = describe_end(rank.wait_status);
  if (WIFSIGNALED(rank.wait_status))
    blame(rank, end, status, rank.active ? 0 : last_words);
  else if (rank.active)
    blame(rank, (status ? end : "exited") + " without calling MPI_Finalize", std::max(status, 1),
          last_words);
  else if (rank.joins == 0 && (status != 0 || rank.job->spawner))
    blame(rank, end, status, last_words);
  else if (status != 0 && status_ == 0 && !ending_)
    // It has finalized, so no rank waits for it, and the others may still have reports to write.
    output_.say(fmt::format("{} {}", rank.name(), end));
  if (!rank.job->abandoned && !another_vanished_before(rank)) note_status(status);

  rank.finished = rank.member == 0;
  rank.lost_at = no_deadline;
  starter_.valgrind_logs().collect(rank.job->number, rank.number);
  check_for_absentees(*rank.job);
}

void Supervisor::check_for_absentees(LaunchedJob& job) {
  for (const auto& entry : job.forming) {
    const auto absentee = std::ranges::find_if(
        job.ranks, [&](const Rank& rank) { return rank.finished && rank.joins <= entry.first; });
    if (absentee == job.ranks.end()) continue;
    if (!entry.second->arena.empty())
      return blame(*absentee, "exited without calling MPI_Init, where other ranks wait for it", 1,
                   0);
    end_awaiting(*entry.second, false);
  }
}

bool Supervisor::another_vanished_before(const Rank& rank) const {
  for (const LaunchedJob& job : jobs_)
    for (const Rank& other : job.ranks)
      if (!job.abandoned && other.vanished_at < rank.vanished_at) return true;
  return false;
}

void Supervisor::blame(Rank& rank, std::string_view what, int status, int64_t grace) {
  if (ending_ || rank.job->abandoned) return;
  if (rank.job->spawner && rank.joins == 0)
    return abandon(*rank.job, fmt::format("spawned rank {} {} before MPI_Init", rank.number, what));
  if (another_vanished_before(rank)) return;
  output_.say(fmt::format("{} {}; ending the job", rank.name(), what));
  end_all(status, grace);
}

void Supervisor::end_all(int status, int64_t grace, int signal) {
  if (ending_) {
    if (interrupted_) kill_at_ = std::min(kill_at_, now_nanoseconds() + second);
    return;
  }
  note_status(status);
  ending_ = true;
  end_signal_ = signal;
  signal_at_ = now_nanoseconds() + grace;
  // Valgrind needs longer to write its summary.
  kill_at_ = signal_at_ + (options_.valgrind ? 10 : 1) * second;
}

void Supervisor::note_status(int status) {
  // Only the low byte reaches the shell, and a failure must not look like success.
  if (status_ == 0 && status != 0 && !ending_) status_ = (status & 0xff) != 0 ? status & 0xff : 1;
}

}  // namespace plumb::launch
