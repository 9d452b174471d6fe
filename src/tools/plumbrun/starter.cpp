#include "src/tools/plumbrun/starter.hpp"

#include <sys/stat.h>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumbrun/placement.hpp"
#include "src/tools/plumbrun/ranges.hpp"

namespace plumb::launch {

Starter::Starter(const Options& options, Output& output, std::string address)
    : options_(options), output_(output) {
  environment_.assign(options.environment);
  environment_.set("PLUMB_CONTROL", address);
  threads_ = std::max(std::atoi(std::string(environment_.get("OMP_NUM_THREADS")).c_str()), 1);
  getrlimit(RLIMIT_NOFILE, &open_files_);
  const rlimit raised{open_files_.rlim_max, open_files_.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
}

int Starter::count_ranks(std::vector<SpawnCommand>& commands, int running) const {
  int64_t size = 0;
  for (SpawnCommand& command : commands) {
    if (command.processes <= 0) command.processes = options_.ranks_per_node;
    if (command.processes <= 0) command.processes = default_rank_count(options_.placing, threads_);
    size += command.processes;
  }
  if (size + running > most_ranks)
    fail(Fault::exhausted, "{} ranks are too many for one node; the limit is {}", size + running,
         most_ranks);
  // Output, error, two channels and a Valgrind log for each rank.
  const auto files = static_cast<rlim_t>(5 * (size + running) + 16);
  if (files > open_files_.rlim_max)
    fail(Fault::exhausted, "{} ranks need {} open files, but `ulimit -Hn` is {}", size + running,
         files, open_files_.rlim_max);
  return static_cast<int>(size);
}

ProcessPlan Starter::plan_for(const SpawnCommand& command, const std::string& folder) const {
  if (command.arguments.empty()) fail(Fault::invalid_argument, "no program was named");
  ProcessPlan plan{.arguments = command.arguments,
                   .environment = environment_,
                   .directory = folder,
                   .open_files = open_files_};
  plan.environment.assign(command.environment);
  put_plumb_in_front(plan.environment);
  plan.environment.set(trap_variable, trap_value);
  if (!command.directory.empty()) {
    plan.directory = (command.directory[0] == '/' ? "" : folder + "/") + command.directory;
    if (access((plan.directory + "/.").c_str(), X_OK) != 0)
      fail_with_errno("cannot enter " + printable(command.directory));
    plan.environment.set("PWD", plan.directory);
  }
  const std::string_view path = plan.environment.get("PATH");
  plan.program = find_program(plan.arguments[0], path, {plan.directory, folder});
  // A program may look for its own files through its first argument.
  if (plan.directory != folder && plan.program.starts_with(folder))
    plan.arguments[0] = plan.program;
  if (options_.valgrind) {
    plan.arguments[0] = plan.program;
    const std::vector<std::string> prefix = valgrind_command();
    plan.arguments.insert(plan.arguments.begin(), prefix.begin(), prefix.end());
    plan.program = find_program(prefix[0], path, {folder});
  }
  return plan;
}

void Starter::start(LaunchedJob& job, std::vector<SpawnCommand> commands, const std::string& folder,
                    int running) {
  const int size = count_ranks(commands, running);
  if (job.number == 0 && options_.stdin_rank >= size)
    fail(Fault::invalid_argument, "--stdin names rank {}, but the job has {} ranks",
         options_.stdin_rank, size);
  std::vector<ProcessPlan> plans;
  plans.reserve(commands.size());
  for (const SpawnCommand& command : commands) plans.push_back(plan_for(command, folder));

  // A spawned job cannot know which cores its parent leaves idle.
  const Placement placement =
      job.number == 0 ? place_ranks(options_.placing, size, threads_) : Placement();
  job.oversubscribed = size + running > processors_;
  job.ranks.reserve(size);
  for (int application = 0; application < std::ssize(commands); ++application) {
    ProcessPlan& plan = plans[application];
    plan.environment.set("PLUMB_JOB", std::to_string(job.number));
    plan.environment.set("OMPI_COMM_WORLD_SIZE", std::to_string(size));
    plan.environment.set("OMPI_COMM_WORLD_LOCAL_SIZE", std::to_string(size));
    for (int left = commands[application].processes; left > 0; --left) {
      const int number = static_cast<int>(job.ranks.size());
      if (!placement.empty()) plan.processors = placement[number];
      start_rank(job.ranks.emplace_back(Rank{&job, number, application}), plan);
    }
  }
}

void Starter::start_rank(Rank& rank, ProcessPlan plan) {
  for (const char* name : {"PLUMB_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
                           "OMPI_COMM_WORLD_NODE_RANK"})
    plan.environment.set(name, std::to_string(rank.number));
  if (options_.placing.report)
    output_.say(plan.processors.empty() ? rank.name() + " is not bound"
                                        : fmt::format("{} is bound to processors {}", rank.name(),
                                                      as_ranges(plan.processors)));

  const auto tag = [&](std::string_view stream) {
    if (!options_.tag_output) return std::string();
    return fmt::format("[{},{}]<{}>:", rank.job->number + 1, rank.number, stream);
  };
  const FileDescriptor out = output_.out().open_stream(tag("stdout"), true);
  const FileDescriptor error =
      options_.merge_stderr ? FileDescriptor() : output_.error().open_stream(tag("stderr"), false);
  plan.output = out.get();
  plan.error = error ? error.get() : out.get();
  if (rank.job->number == 0 && rank.number == options_.stdin_rank) plan.input = STDIN_FILENO;
  if (options_.valgrind) {
    plan.kept = valgrind_logs_.open(rank.job->number, rank.number);
    plan.arguments.insert(plan.arguments.begin() + 1, fmt::format("--log-fd={}", plan.kept));
  }
  rank.child = start_process(plan);
}

}  // namespace plumb::launch
