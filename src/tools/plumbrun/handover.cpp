#include "src/tools/plumbrun/handover.hpp"

#include <algorithm>
#include <climits>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/module.hpp"
#include "src/tools/plumbrun/process.hpp"
#include "src/tools/plumbrun/valgrind.hpp"

namespace plumb::launch {
namespace {

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::string own_program() {
  const std::string folder = library_folder();
  return folder.substr(0, folder.rfind("/lib/plumb")) + "/bin/plumbrun";
}

// The name is also that of Hydra's launcher, and of a link to some plumbrun.
bool is_open_mpis(const std::string& mpirun) {
  char resolved[PATH_MAX];
  if (!realpath(mpirun.c_str(), resolved)) return false;
  const std::string_view path = resolved;
  const std::string proxy = fmt::format("{}/hydra_pmi_proxy", path.substr(0, path.rfind('/')));
  return !path.ends_with("/plumbrun") && !path.ends_with("hydra") &&
         (!path.ends_with("/mpirun") || access(proxy.c_str(), F_OK) != 0);
}

std::string find_mpirun(const Options& options, const Settings& settings) {
  const std::string path = fmt::format("{}:/usr/bin", Environment().get("PATH"));
  const std::string& chosen = settings.text("PLUMB_MPIRUN");
  if (chosen.find('/') != std::string::npos && is_open_mpis(chosen))
    return find_program(chosen, path, {"."});
  for (const std::string& name : chosen.empty() ? Words{"mpirun.openmpi", "mpirun"} : Words{chosen})
    for (const std::string_view folder : split(path, ':')) {
      std::string candidate = fmt::format("{}/{}", folder, name);
      if (name.find('/') == std::string::npos && access(candidate.c_str(), X_OK) == 0 &&
          is_open_mpis(candidate))
        return candidate;
    }
  if (!chosen.empty())
    throw CannotRun{fmt::format("PLUMB_MPIRUN={} is not Open MPI's mpirun", printable(chosen)),
                    127};
  throw CannotRun{
      fmt::format("{} needs Open MPI's mpirun, which is not on the PATH; install it (Debian: "
                  "openmpi-bin), set PLUMB_MPIRUN, or start the job with another launcher",
                  options.beyond_srun.empty() ? "a job on other hosts" : options.beyond_srun),
      127};
}

// Version 5 is a front to this program.
bool is_version_5(const std::string& mpirun) {
  char resolved[PATH_MAX];
  const std::string_view path = realpath(mpirun.c_str(), resolved) ? resolved : "";
  const std::string front = fmt::format("{}/prterun", path.substr(0, path.rfind('/')));
  return !path.ends_with("/orterun") && access(front.c_str(), F_OK) == 0;
}

// Where mpirun is not told the hosts in any other way. Every mpirun reads Slurm's allocation, but
// few are built to read the others'.
Hosts hosts_for_mpirun(const Options& options, const std::optional<Allocation>& allocation) {
  if (!options.hosts.empty() || (allocation && allocation->system == Allocation::slurm)) return {};
  if (allocation) return allocation->hosts;
  Hosts hosts;
  for (const RankEntry& entry : options.placing.rank_file) hosts.push_back({entry.host, 1});
  return hosts;
}

bool outnumbers_slots(const Options& options, const std::optional<Allocation>& allocation) {
  const Hosts& hosts = options.hosts.empty() && allocation ? allocation->hosts : options.hosts;
  int64_t ranks = 0;
  for (const SpawnCommand& program : options.programs) ranks += program.processes;
  const auto is_crowded = [&](const Host& host) { return options.placing.ranks_each > host.slots; };
  return count_slots(hosts) != 0 &&
         (ranks > count_slots(hosts) || std::ranges::any_of(hosts, is_crowded));
}

Words program_words(const Options& options, const SpawnCommand& program) {
  Words words;
  if (options.valgrind) {
    words = valgrind_command();
    words.push_back("--suppressions=" + library_folder() + "/../../share/plumb/clusters.supp");
  }
  append(words, program.arguments);
  return words;
}

Words count_and_folder(const SpawnCommand& program) {
  Words words;
  if (program.processes != 0) words = {"-n", std::to_string(program.processes)};
  if (!program.directory.empty()) append(words, {"--wdir", program.directory});
  return words;
}

// The values go on the command line, so that mpirun itself keeps its own libraries.
Environment exported_by_mpirun(const Options& options, const SpawnCommand& program) {
  const Environment own = launchers_environment();
  Environment exported(Words{});
  for (const std::string& assignment : own.assignments())
    if (assignment.starts_with("PLUMB_") || assignment.starts_with("FI_") ||
        assignment.starts_with("LD_LIBRARY_PATH=") || assignment.starts_with("LD_AUDIT="))
      exported.assign({assignment});
  exported.assign(options.environment);
  exported.assign(program.environment);
  put_plumb_in_front(exported);
  return exported;
}

std::string srun_binding(const Placing& placing) {
  std::string binding = placing.report ? "verbose" : "";
  if (placing.bind == Placing::when_they_fit) return binding;
  if (placing.report) binding += ',';
  if (placing.bind == Placing::never) return binding + "none";
  if (placing.level == HardwareLevel::package) return binding + "sockets";
  if (placing.level == HardwareLevel::numa_node) return binding + "ldoms";
  const bool threads = placing.level != HardwareLevel::core || placing.count_hardware_threads;
  return binding + (threads ? "threads" : "cores");
}

Words srun_placement(const Placing& placing, const Allocation& allocation, int64_t ranks) {
  const Environment own;
  const int64_t each = std::max(placing.ranks_each, 1);
  const int64_t nodes = std::min((ranks + each - 1) / each, std::ssize(allocation.hosts));
  Words words{fmt::format("--ntasks={}", ranks), fmt::format("--nodes={}", nodes)};
  if (placing.ranks_each != 0)
    words.push_back(
        fmt::format("--ntasks-per-node={}", std::max(each, (ranks + nodes - 1) / nodes)));
  // srun does not take this from the allocation by itself.
  const int given_width = whole_number(own.get("SLURM_CPUS_PER_TASK")).value_or(0);
  if (const int width = placing.places_per_rank != 0 ? placing.places_per_rank : given_width)
    words.push_back(fmt::format("--cpus-per-task={}", width));
  const auto is_crowded = [&](const Host& host) { return placing.ranks_each > host.slots; };
  if (ranks > count_slots(allocation.hosts) || std::ranges::any_of(allocation.hosts, is_crowded))
    words.emplace_back("--overcommit");
  words.push_back(fmt::format("--distribution={}{}", placing.round_the_hosts ? "cyclic" : "block",
                              placing.spread ? ":cyclic" : ""));
  if (const std::string binding = srun_binding(placing); !binding.empty())
    words.push_back("--cpu-bind=" + binding);
  return words;
}

}  // namespace

Launcher choose_launcher(const Options& options, const Settings& settings,
                         const std::optional<Allocation>& allocation) {
  const std::string& chosen = settings.text("PLUMB_LAUNCHER");
  const bool in_slurm = allocation && allocation->system == Allocation::slurm;
  if (chosen == "mpirun") return Launcher::mpirun;
  if (chosen == "srun") {
    if (!in_slurm) fail(Fault::setting, "PLUMB_LAUNCHER=srun needs an allocation of Slurm's");
    if (!options.beyond_srun.empty())
      fail(Fault::setting, "srun cannot obey {}; unset PLUMB_LAUNCHER", options.beyond_srun);
    return Launcher::srun;
  }

  Hosts named = options.hosts;
  // "+n0" is the first host, whichever that is.
  for (const RankEntry& entry : options.placing.rank_file)
    if (entry.host != "+n0") named.push_back({entry.host});
  const bool stays_here =
      named.empty() ? !allocation || allocation->is_just_this_host : are_all_this_host(named);
  if (stays_here) return Launcher::local;
  if (chosen == "local") fail(Fault::setting, "PLUMB_LAUNCHER=local cannot reach other hosts");
  const bool needs_mpirun = !options.beyond_srun.empty() || options.show_map ||
                            options.show_allocation || !settings.text("PLUMB_MPIRUN").empty();
  return in_slurm && !needs_mpirun ? Launcher::srun : Launcher::mpirun;
}

Words srun_command(const Options& options, const Allocation& allocation) {
  const Environment own;
  const int nodes = static_cast<int>(allocation.hosts.size());
  Words task{own_program(), "--task-of", "srun"};
  append(task, options.output_flags);
  if (options.timeout_seconds != 0)
    append(task, {"--timeout", std::to_string(options.timeout_seconds)});
  for (const std::string& assignment : options.environment) append(task, {"--genv", assignment});
  int64_t ranks = 0;
  for (SpawnCommand program : options.programs) {
    if (ranks != 0) task.emplace_back(task_separator);
    if (program.processes == 0) program.processes = options.placing.ranks_each * nodes;
    if (program.processes == 0) program.processes = count_slots(allocation.hosts);
    ranks += program.processes;
    append(task, count_and_folder(program));
    for (const std::string& assignment : program.environment) append(task, {"--env", assignment});
    task.emplace_back("--");
    append(task, program_words(options, program));
  }

  Words words{find_program("srun", own.get("PATH"), {"/usr/bin"})};
  append(words, srun_placement(options.placing, allocation, ranks));
  append(words,
         {"--export=ALL", "--kill-on-bad-exit=1",
          options.stdin_rank < 0 ? "--input=none" : fmt::format("--input={}", options.stdin_rank)});
  // Every Slurm has PMI-2, whatever the site's default is.
  if (!own.has("SLURM_MPI_TYPE")) words.emplace_back("--mpi=pmi2");
  // The step of this shell may hold all processors.
  if (own.has("SLURM_PTY_PORT")) words.emplace_back("--overlap");
  append(words, task);
  return words;
}

Words mpirun_command(const Options& options, const Settings& settings,
                     const std::optional<Allocation>& allocation) {
  Words words{find_mpirun(options, settings), "--allow-run-as-root"};
  const bool is_5 = is_version_5(words[0]);
  // With this leave, version 5 may crowd all ranks onto the first host.
  if (!is_5 || options.oversubscribe || outnumbers_slots(options, allocation))
    words.emplace_back("--oversubscribe");
  const Hosts hosts = hosts_for_mpirun(options, allocation);
  for (size_t index = 0; index < options.programs.size(); ++index) {
    const SpawnCommand& program = options.programs[index];
    if (index != 0) words.emplace_back(":");
    append(words, count_and_folder(program));
    for (const std::string& word : options.mpirun_flags[index]) {
      const bool is_rank_file = is_5 && words.back() == "--rankfile";
      if (is_rank_file) words.back() = "--map-by";
      words.push_back(is_rank_file ? "rankfile:file=" + word : word);
    }
    if (!hosts.empty()) append(words, {"--host", as_host_list(hosts)});
    const Environment exported = exported_by_mpirun(options, program);
    for (const std::string& assignment : exported.assignments()) append(words, {"-x", assignment});
    if (!options.output_flags.empty()) {
      append(words, {own_program(), "--task-of", "mpirun"});
      append(words, options.output_flags);
    }
    append(words, program_words(options, program));
  }
  return words;
}

Environment launchers_environment() {
  Environment own;
  for (const char* name : {"PLUMB_CONTROL", "PLUMB_JOB", "PLUMB_RANK", "PLUMB_APPLICATION",
                           "MPI_LOCALRANKID", "MPI_LOCALNRANKS"})
    own.unset(name);
  if (own.get(trap_variable) == trap_value) own.unset(trap_variable);
  return own;
}

}  // namespace plumb::launch
