#include "src/tools/plumbrun/allocation.hpp"

#include <algorithm>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb::launch {
namespace {

[[noreturn]] void reject_variable(const Environment& environment, std::string_view name) {
  fail(Fault::unavailable,
       "cannot read the allocation from {}='{}'; PLUMB_LAUNCHER=local runs on this host alone",
       name, printable(environment.get(name)));
}

bool is_placed_task(const Environment& environment) {
  if (environment.has("PLUMB_CONTROL")) return true;
  // The shell of `srun --pty` is a step as well, but stands for the whole allocation.
  if (environment.has("SLURM_PTY_PORT")) return false;
  return environment.has("PMIX_NAMESPACE") || environment.has("PMI_FD") ||
         whole_number(environment.get("SLURM_STEP_ID"));
}

Allocation slurm_allocation(const Environment& environment) {
  const char* const counts =
      environment.has("SLURM_TASKS_PER_NODE") ? "SLURM_TASKS_PER_NODE" : "SLURM_JOB_CPUS_PER_NODE";
  Allocation allocation{.system = Allocation::slurm};
  for (const int slots : slurm_counts(environment.get(counts)))
    allocation.hosts.push_back({.slots = slots});
  const int nodes = whole_number(environment.get("SLURM_JOB_NUM_NODES")).value_or(0);
  // Inside a step the counts are the step's.
  if (environment.has("SLURM_PTY_PORT") || std::ssize(allocation.hosts) < nodes) {
    const int width = std::max(whole_number(environment.get("SLURM_CPUS_PER_TASK")).value_or(1), 1);
    allocation.hosts.clear();
    for (const int processors : slurm_counts(environment.get("SLURM_JOB_CPUS_PER_NODE")))
      allocation.hosts.push_back({.slots = std::max(processors / width, 1)});
  }
  if (allocation.hosts.empty()) reject_variable(environment, counts);
  // salloc leaves its shell on the login node.
  const std::string_view names = environment.get("SLURM_JOB_NODELIST");
  allocation.is_just_this_host =
      allocation.hosts.size() == 1 && (environment.has("SLURMD_NODENAME") || is_this_host(names));
  return allocation;
}

Allocation listed_allocation(Allocation::System system, const Hosts& hosts) {
  return {system, hosts_in_list(as_host_list(hosts)), are_all_this_host(hosts)};
}

Hosts hosts_in_file(std::string_view path) {
  std::vector<Line> lines = read_lines(std::string(path));
  return hosts_in_lines(lines);
}

// "a 4 b 4"
Hosts lsf_hosts(const Environment& environment) {
  std::vector<std::string_view> words = split(environment.get("LSB_MCPU_HOSTS"), ' ');
  std::erase(words, "");
  Hosts hosts;
  for (size_t index = 0; index + 1 < words.size(); index += 2)
    hosts.push_back({std::string(words[index]), whole_number(words[index + 1]).value_or(0)});
  if (words.size() % 2 != 0 || count_slots(hosts) == 0)
    reject_variable(environment, "LSB_MCPU_HOSTS");
  return hosts;
}

}  // namespace

std::optional<Allocation> find_allocation(const Environment& environment) {
  if (is_placed_task(environment)) return std::nullopt;
  // A login to a node of one's job may get the job's number alone.
  if (environment.has("SLURM_JOB_ID") &&
      (environment.has("SLURM_TASKS_PER_NODE") || environment.has("SLURM_JOB_CPUS_PER_NODE")))
    return slurm_allocation(environment);
  if (environment.has("PBS_NODEFILE"))
    return listed_allocation(Allocation::pbs, hosts_in_file(environment.get("PBS_NODEFILE")));
  if (environment.has("LSB_MCPU_HOSTS"))
    return listed_allocation(Allocation::lsf, lsf_hosts(environment));
  if (environment.has("LSB_DJOB_HOSTFILE"))
    return listed_allocation(Allocation::lsf, hosts_in_file(environment.get("LSB_DJOB_HOSTFILE")));
  return std::nullopt;
}

std::vector<int> slurm_counts(std::string_view list) {
  constexpr size_t most_nodes = 1 << 20;
  std::vector<int> counts;
  for (const std::string_view item : split(list, ',')) {
    const size_t times = item.ends_with(')') ? item.find("(x") : std::string::npos;
    const std::optional<int> count = whole_number(item.substr(0, times));
    const std::optional<int> repeats =
        times == std::string::npos ? 1
                                   : whole_number(item.substr(times + 2, item.size() - times - 3));
    if (!count || !repeats || counts.size() + *repeats > most_nodes) return {};
    counts.insert(counts.end(), *repeats, *count);
  }
  return counts;
}

}  // namespace plumb::launch
