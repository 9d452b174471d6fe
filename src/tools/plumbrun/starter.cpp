#include "src/tools/plumbrun/starter.hpp"

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumbrun/debugging.hpp"
#include "src/tools/plumbrun/placement.hpp"
#include "src/tools/plumbrun/rank_output.hpp"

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
    if (command.processes <= 0) command.processes = default_rank_count(options_, threads_);
    size += command.processes;
  }
  if (size + running > most_ranks)
    fail(Fault::exhausted, "{} ranks are too many for one node; the limit is {}", size + running,
         most_ranks);
  // Output, error, two channels and a Valgrind log for each rank, and perhaps two files.
  const int each = options_.output_flags.empty() ? 5 : 7;
  const auto files = static_cast<rlim_t>(each * (size + running) + 16);
  if (files > open_files_.rlim_max)
    fail(Fault::exhausted, "{} ranks need {} open files, but `ulimit -Hn` is {}", size + running,
         files, open_files_.rlim_max);
  return static_cast<int>(size);
}

ProcessPlan Starter::plan_for(const SpawnCommand& command, const std::string& folder) const {
  ProcessPlan plan = plan_process(command, environment_, folder);
  plan.open_files = open_files_;
  if (options_.valgrind) {
    plan.arguments[0] = plan.program;
    const std::vector<std::string> prefix = valgrind_command();
    plan.arguments.insert(plan.arguments.begin(), prefix.begin(), prefix.end());
    plan.program = find_program(prefix[0], plan.environment.get("PATH"), {folder});
  }
  return plan;
}

void Starter::start(LaunchedJob& job, std::vector<SpawnCommand> commands, const std::string& folder,
                    int running) {
  const int size = count_ranks(commands, running);
  if (job.number == 0 && options_.stdin_rank >= size)
    fail(Fault::invalid_argument, "--stdin names rank {}, but the job has {} ranks",
         options_.stdin_rank, size);
  for (const int rank : options_.gdb_ranks)
    if (job.number == 0 && rank >= size)
      fail(Fault::invalid_argument, "--gdb names rank {}, but the job has {} ranks", rank, size);
  std::vector<ProcessPlan> plans;
  plans.reserve(commands.size());
  for (const SpawnCommand& command : commands) plans.push_back(plan_for(command, folder));

  // A spawned job cannot know which cores its parent leaves idle.
  const Placing anywhere{.bind = Placing::never,
                         .count_hardware_threads = options_.placing.count_hardware_threads,
                         .cores = options_.placing.cores};
  const Placement placement =
      place_ranks(job.number == 0 ? options_.placing : anywhere, size, threads_);
  if (job.number == 0 && options_.show_allocation)
    output_.say(fmt::format("host {} has {} slots", printable(name_of_this_host()),
                            options_.slots != 0 ? options_.slots : processors_));
  job.oversubscribed = size + running > processors_;
  job.ranks.reserve(size);
  for (int application = 0; application < std::ssize(commands); ++application) {
    ProcessPlan& plan = plans[application];
    plan.environment.set("PLUMB_JOB", std::to_string(job.number));
    for (int left = commands[application].processes; left > 0; --left) {
      const int number = static_cast<int>(job.ranks.size());
      if (!placement.empty()) plan.processors = placement[number];
      Rank& rank = job.ranks.emplace_back(Rank{&job, number, application});
      show_place(rank, commands[application].arguments[0], plan.processors);
      rank.finished = !options_.launch;
      if (options_.launch) start_rank(rank, size, plan);
    }
  }
}

void Starter::show_place(const Rank& rank, const std::string& program,
                         const Processors& processors) {
  if (!options_.placing.report && !options_.show_map) return;
  std::string text = rank.name();
  if (options_.show_map)
    text += fmt::format(" runs {} on {}, and", printable(program), printable(name_of_this_host()));
  output_.say(text + (processors.empty() ? " is not bound"
                                         : " is bound to processors " + as_ranges(processors)));
}

void Starter::start_rank(Rank& rank, int size, ProcessPlan plan) {
  plan.environment.set("PLUMB_RANK", std::to_string(rank.number));
  tell_standing(plan.environment,
                {rank.number, size, rank.number, size, std::max(processors_, size)});
  const RankOutput streams(output_, options_.output, rank.job->number, rank.number, size);
  plan.output = streams.out();
  plan.error = streams.error();
  leftovers_.note_streams(streams.out(), streams.error());
  const std::vector<int>& debugged = options_.gdb_ranks;
  const bool gdb_has_terminal = !debugged.empty() && isatty(STDIN_FILENO) != 0;
  if (rank.job->number == 0 && rank.number == options_.stdin_rank && !gdb_has_terminal)
    plan.input = STDIN_FILENO;
  if (rank.job->number == 0 && std::ranges::count(debugged, rank.number) != 0)
    put_under_gdb(plan, gdb_has_terminal && rank.number == debugged[0]);
  if (options_.valgrind) {
    plan.kept = valgrind_logs_.open(rank.job->number, rank.number);
    plan.arguments.insert(plan.arguments.begin() + 1, fmt::format("--log-fd={}", plan.kept));
  }
  rank.child = start_process(plan);
}

}  // namespace plumb::launch
