#include "src/tools/plumbrun/task.hpp"

#include <sys/signalfd.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "device/bootstrap/pmi/channel.hpp"
#include "device/core/error.hpp"
#include "device/platform/clock.hpp"
#include "src/tools/plumbrun/allocation.hpp"
#include "src/tools/plumbrun/process.hpp"
#include "src/tools/plumbrun/rank_output.hpp"

namespace plumb::launch {
namespace {

int number_from(const Environment& environment, const char* name) {
  const std::optional<int> number = whole_number(environment.get(name));
  if (!number) fail(Fault::invalid_argument, "the launcher has not set {}", name);
  return *number;
}

// Makes a task of srun's look like a rank of mpirun's, and returns its program.
const SpawnCommand& settle_in_step(const Options& options, Environment& environment) {
  const int rank = number_from(environment, "SLURM_PROCID");
  const int size = number_from(environment, "SLURM_STEP_NUM_TASKS");
  const std::vector<int> counts = slurm_counts(environment.get("SLURM_STEP_TASKS_PER_NODE"));
  const size_t node = number_from(environment, "SLURM_NODEID");
  tell_standing(environment, {rank, size, number_from(environment, "SLURM_LOCALID"),
                              node < counts.size() ? counts[node] : 1, size});

  size_t index = 0;
  for (int end = options.programs[0].processes; end <= rank && index + 1 < options.programs.size();)
    end += options.programs[++index].processes;
  environment.set("PLUMB_APPLICATION", std::to_string(index));
  return options.programs[index];
}

// Launchers signal all of a task's processes, so this one has only to outlast the program.
FileDescriptor watch_only_for_children() {
  sigset_t signals;
  sigfillset(&signals);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  FileDescriptor watcher(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!watcher) fail_with_errno("cannot watch for signals");
  return watcher;
}

// So that the launcher names the signal.
void end_by(int signal) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
}

int attend(const Options& options, ProcessPlan plan) {
  const int rank = number_from(plan.environment, "OMPI_COMM_WORLD_RANK");
  const FileDescriptor children = watch_only_for_children();
  Output output;
  std::optional<RankOutput> streams;
  if (!options.output_flags.empty()) {
    streams.emplace(output, options.output, 0, rank,
                    number_from(plan.environment, "OMPI_COMM_WORLD_SIZE"), true);
    plan.output = streams->out();
    plan.error = streams->error();
  }
  plan.input = STDIN_FILENO;
  pid_t child = start_process(plan);
  streams.reset();
  int64_t timeout_at = options.timeout_seconds == 0
                           ? no_deadline
                           : now_nanoseconds() + options.timeout_seconds * second;
  int own_status = 0;
  int wait_status = 0;
  while (child != 0 || !output.idle()) {
    Watch watch;
    watch.wake_at(timeout_at);
    watch.add(children.get(), POLLIN);
    for (const Sink& sink : output.sinks()) sink.prepare(watch);
    watch.wait();
    for (Sink& sink : output.sinks()) {
      sink.advance(watch);
      if (const int error = sink.take_error(); error != 0 && own_status == 0) {
        output.say(fmt::format("cannot write the job's output: {}", std::strerror(error)));
        own_status = 1;
      }
    }
    if (now_nanoseconds() >= timeout_at && child != 0) {
      const bool warned = std::exchange(own_status, timeout_status) == timeout_status;
      if (!warned && rank == 0)
        output.say(fmt::format("the job has run for {} s (--timeout); ending it",
                               options.timeout_seconds));
      kill(child, warned ? SIGKILL : SIGTERM);
      timeout_at += second;
    }
    signalfd_siginfo received{};
    if (read(children.get(), &received, sizeof received) > 0 && child != 0 &&
        waitpid(child, &wait_status, WNOHANG) == child) {
      child = 0;
      timeout_at = no_deadline;
      for (Sink& sink : output.sinks()) sink.close_streams();
    }
  }
  if (own_status != 0) return own_status;
  // srun would take this for success, and leave the other ranks waiting.
  if (wait_status == 0 && options.task_of == "srun" &&
      pmi::Channel::is_in_use(whole_number(plan.environment.get("PMI_FD")).value_or(-1))) {
    fmt::print(stderr, "plumbrun: rank {} exited without calling MPI_Finalize; ending the job\n",
               rank);
    return 1;
  }
  if (WIFSIGNALED(wait_status)) end_by(WTERMSIG(wait_status));
  return status_of_end(wait_status);
}

}  // namespace

int run_task(const Options& options) {
  Environment environment;
  environment.assign(options.environment);
  const SpawnCommand& command =
      options.task_of == "srun" ? settle_in_step(options, environment) : options.programs[0];
  return attend(options, plan_process(command, std::move(environment), working_folder()));
}

}  // namespace plumb::launch
