// plumbrun is two processes: the one that the user started, and under it the supervisor, which is
// the ranks' parent. Whichever is killed, the other ends every process of the job.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumbrun/handover.hpp"
#include "src/tools/plumbrun/supervisor.hpp"
#include "src/tools/plumbrun/task.hpp"
#include "version.hpp"

namespace plumb::launch {
namespace {

void complain(std::string_view message) {
  std::fputs(fmt::format("plumbrun: {}\n", message).c_str(), stderr);
}

// Otherwise a pipe or socket would be given one of these numbers.
void open_standard_descriptors() {
  for (int number = 0; number <= STDERR_FILENO; ++number)
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

sigset_t block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  std::signal(SIGCHLD, SIG_DFL);
  for (const int signal : {SIGCHLD, SIGPIPE, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                           SIGALRM, orphaned_signal}) {
    // What nohup ignores stays ignored.
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (signal != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

int relay_signals_until_end(pid_t supervisor, const sigset_t& signals) {
  close(STDIN_FILENO);
  int wait_status = 0;
  while (waitpid(supervisor, &wait_status, WNOHANG) == 0) {
    siginfo_t received{};
    const int signal = sigwaitinfo(&signals, &received);
    // A key's signal reaches the supervisor by itself; a hang-up may not.
    const bool from_keyboard =
        received.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal > 0 && signal != SIGCHLD && !from_keyboard) kill(supervisor, signal);
  }
  // Only then, since not every child is the job's: a shell leaves the `tee` of `> >(tee log)` here.
  if (WIFSIGNALED(wait_status)) {
    complain("the supervisor " + describe_end(wait_status));
    kill_and_reap_descendants();
  }
  return status_of_end(wait_status);
}

void check_settings_among(const std::vector<std::string>& assignments) {
  for (const Setting& setting : settings_table()) {
    const std::string start = fmt::format("{}=", setting.name);
    for (const std::string& assignment : assignments)
      if (assignment.starts_with(start) && assignment != start)
        Settings().set(setting.name, assignment.substr(start.size()));
  }
}

// Returns only if the job is to run on this host, with the slots that it has there.
int hand_over_if_needed(const Options& options, const Settings& settings) {
  const bool stays_here = options.serve || settings.text("PLUMB_LAUNCHER") == "local";
  const std::optional<Allocation> allocation =
      stays_here ? std::nullopt : find_allocation(Environment());
  const Launcher launcher =
      options.serve ? Launcher::local : choose_launcher(options, settings, allocation);
  for (const Options::Remark& remark : options.remarks)
    if (!options.quiet && !(remark.mpirun_obeys && launcher == Launcher::mpirun))
      complain(remark.text);
  if (!options.gdb_ranks.empty() && (launcher != Launcher::local || options.valgrind))
    fail(Fault::invalid_argument, "--gdb needs a job on this host alone, and no --valgrind");
  if (launcher == Launcher::local)
    return count_slots(options.hosts.empty() && allocation ? allocation->hosts : options.hosts);

  const Words command = launcher == Launcher::srun ? srun_command(options, *allocation)
                                                   : mpirun_command(options, settings, allocation);
  if (options.verbose || settings.flag("PLUMB_VERBOSE"))
    complain("handing over to " + printable(fmt::format("{}", fmt::join(command, " "))));
  become(command[0], command, launchers_environment());
}

int launch(const Words& words) {
  Options options = parse_options(words);
  if (options.help || options.version) {
    fmt::print("{}", options.help ? usage() : fmt::format("plumbrun (Plumb) {}\n", plumb_version));
    return 0;
  }
  if (!options.task_of.empty()) return run_task(options);
  // One complaint about a bad setting, rather than one from each rank.
  const Settings settings = Settings::from_environment();
  check_settings_among(options.environment);
  for (const SpawnCommand& program : options.programs) check_settings_among(program.environment);
  options.slots = hand_over_if_needed(options, settings);

  const sigset_t signals = block_signals();
  const pid_t front = getpid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t supervisor = fork();
  if (supervisor < 0) fail_with_errno("cannot start a process");
  if (supervisor > 0) return relay_signals_until_end(supervisor, signals);

  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, orphaned_signal);
  if (getppid() != front) return 1;
  try {
    return Supervisor(options, settings, signals).run();
  } catch (...) {
    kill_and_reap_descendants();
    throw;
  }
}

}  // namespace
}  // namespace plumb::launch

int main(int count, char** words) {
  using namespace plumb::launch;
  open_standard_descriptors();
  try {
    return launch(Words(words + 1, words + count));
  } catch (const CannotRun& failure) {
    complain(failure.reason);
    return failure.status;
  } catch (const plumb::Error& error) {
    complain(error.what());
    const bool misuse =
        error.fault() == plumb::Fault::invalid_argument || error.fault() == plumb::Fault::setting;
    return misuse ? 2 : 1;
  }
}
