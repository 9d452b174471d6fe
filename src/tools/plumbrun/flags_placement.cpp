// The flags that say on which hosts and cores the ranks run.
#include <algorithm>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumbrun/flags.hpp"
#include "src/tools/plumbrun/ranges.hpp"

namespace plumb::launch {
namespace {

// In the order of HardwareLevel. Open MPI 4 knows a package only as a socket.
constexpr std::string_view level_names[] = {"hwthread", "core",   "l1cache", "l2cache",
                                            "l3cache",  "socket", "numa"};

std::optional<HardwareLevel> level_named(std::string_view name) {
  const std::string spelled = name == "package"                    ? "socket"
                              : name.size() == 2 && name[0] == 'l' ? std::string(name) + "cache"
                                                                   : std::string(name);
  const auto* found = std::find(level_names, std::end(level_names), spelled);
  if (found == std::end(level_names)) return std::nullopt;
  return static_cast<HardwareLevel>(found - level_names);
}

std::string name_of(HardwareLevel level) {
  return std::string(level_names[static_cast<int>(level)]);
}

void read_cpu_list(Use& use) {
  use.options.placing.cores = from_ranges(use.values[0]);
  if (use.options.placing.cores.empty()) use.reject("a list of cores such as 0-3,8");
  use.needs_mpirun();
}

// LEVEL[:QUALIFIER], or Hydra's LEVEL:COUNT and user:LIST.
void read_binding(Use& use) {
  const std::string text = lower_case(use.values[0]);
  const std::string name = text.substr(0, text.find(':'));
  const std::string rest = text.substr(std::min(name.size() + 1, text.size()));
  Placing& placing = use.options.placing;
  if (name == "user" || name == "cpu-list") {
    placing.bind = Placing::always;
    if (name == "user") use.expand({"--cpu-list", rest});
    use.for_mpirun = {"--bind-to", "core"};
    return;
  }
  const std::optional<HardwareLevel> level = level_named(name);
  if (!level && name != "none" && name != "board")
    use.reject("none, hwthread, core, l1cache, l2cache, l3cache, package, socket or numa");
  placing.bind = level ? Placing::always : Placing::never;
  placing.level = level.value_or(HardwareLevel::core);
  if (placing.level > HardwareLevel::core && placing.level < HardwareLevel::package)
    use.needs_mpirun();
  const bool has_count = whole_number(rest).has_value();
  if (has_count) use.expand({"--cpus-per-rank", rest});
  use.for_mpirun = {"--bind-to", (level ? name_of(*level) : "none") +
                                     (has_count || rest.empty() ? "" : ":" + rest)};
}

void read_rank_file(Use& use) {
  std::vector<Line> lines = read_lines(use.values[0]);
  use.options.placing.rank_file = ranks_in_lines(lines);
  use.for_mpirun = {"--rankfile", path_of_clean_copy(use.values[0], lines)};
  use.needs_mpirun();
}

// Returns the qualifier as mpirun is to get it, or nothing.
std::string read_qualifier(Use& use, std::string_view given) {
  const std::string part = lower_case(given);
  if (part.starts_with("pe=") || whole_number(part)) {
    const int count = use.number(part.substr(part.find('=') + 1), 1, most_ranks);
    use.options.placing.places_per_rank = count;
    return fmt::format(":PE={}", count);
  }
  if (part == "span" || part == "nolocal") {
    use.needs_mpirun();
    return ":" + part;
  }
  if (part.starts_with("pe-list="))
    use.expand({"--cpu-list", part.substr(8)});
  else if (part == "oversubscribe")
    use.expand({"--oversubscribe"});
  else if (part == "hwtcpus")
    use.expand({"--use-hwthread-cpus"});
  else if (part == "ordered")
    use.expand({"--bind-to", "core"});
  else
    use.remark(fmt::format("{} :{}", use.flag, given), "PE=N gives each rank N cores");
  return "";
}

// [ppr:COUNT:]OBJECT[:QUALIFIER...], pe-list=CORES, or rankfile:file=PATH.
void read_mapping(Use& use) {
  std::string text = use.values[0];
  const std::string lower = lower_case(text);
  if (const size_t file = lower.find(":file="); lower.starts_with("rankfile") && file != text.npos)
    return use.expand({"--rankfile", text.substr(file + 6, text.find(':', file + 1) - file - 6)});
  if (lower.starts_with("pe-list=")) text.insert(0, ":");
  if (lower.find("pe-list=") == text.npos) std::replace(text.begin(), text.end(), ',', ':');

  const std::vector<std::string_view> parts = split(text, ':');
  const size_t object = parts.size() >= 3 && lower.starts_with("ppr:") ? 2 : 0;
  const std::string name = parts.empty() ? "?" : lower_case(parts[object]);
  const std::optional<HardwareLevel> level = level_named(name);
  if (!level && name != "node" && name != "slot" && name != "seq" && !name.empty())
    use.reject(
        "slot, node, a level that --bind-to takes, ppr:COUNT:one of those, or pe-list=CORES");
  Placing& placing = use.options.placing;
  if (object != 0) placing.ranks_each = use.number(parts[1], 1, most_ranks);
  if (level && (object != 0 || level > HardwareLevel::core)) placing.spread = level;
  placing.round_the_hosts = object == 0 && name == "node";
  if (name == "seq" || (placing.spread && (object != 0 || level != HardwareLevel::package)))
    use.needs_mpirun();

  std::string mapping = object != 0 ? fmt::format("ppr:{}:", placing.ranks_each) : "";
  mapping += level ? name_of(*level) : name.empty() ? "slot" : name;
  for (size_t index = object + 1; index < parts.size(); ++index)
    mapping += read_qualifier(use, parts[index]);
  if (!name.empty() || mapping != "slot") use.for_mpirun = {"--map-by", mapping};
}

void add_hosts(Use& use, const Hosts& hosts) {
  use.options.hosts.insert(use.options.hosts.end(), hosts.begin(), hosts.end());
  use.needs_mpirun();
}

void read_host_list(Use& use) {
  const Hosts hosts = hosts_in_list(use.values[0]);
  if (hosts.empty()) use.reject("a list of hosts such as a,b:4");
  add_hosts(use, hosts);
}

void read_host_file(Use& use) {
  std::vector<Line> lines = read_lines(use.values[0]);
  add_hosts(use, hosts_in_lines(lines));
  use.for_mpirun = {"--hostfile", path_of_clean_copy(use.values[0], lines)};
}

void map_by_count(Use& use, std::string_view object) {
  use.expand({"--map-by", fmt::format("ppr:{}:{}", use.number(1, most_ranks), object)});
}

// Open MPI 5's list of what to show.
void read_display(Use& use) {
  const std::string text = lower_case(use.values[0]);
  for (const std::string_view item : split(std::string_view(text).substr(0, text.find(':')), ','))
    if (item.starts_with("map"))
      use.expand({"--display-map"});
    else if (item.starts_with("bind"))
      use.expand({"--report-bindings"});
    else if (item.starts_with("alloc"))
      use.expand({"--display-allocation"});
    else if (item.starts_with("topo") || item.starts_with("cpus"))
      use.remark(fmt::format("{} {}", use.flag, item), "hwloc's lstopo shows the hardware");
    else
      use.reject("map, bindings or allocation");
}

// The flag's name ends with its value.
void read_old_spelling(Use& use, const char* flag, std::string_view before_value) {
  const size_t value = use.flag.find(before_value) + before_value.size();
  use.expand({flag, std::string(use.flag.substr(value))});
}

constexpr Flag placement_table[] = {
    {"host|H|hosts|hostlist", "HOSTS", "--host", read_host_list,
     "Run on these hosts, such as a:4,b:4"},
    {"hostfile|machinefile|f|default-hostfile", "FILE", "", read_host_file,
     "Run on the hosts that FILE lists"},
    {"npernode|N|ppn|perhost", "N", "", [](Use& use) { map_by_count(use, "node"); },
     "Start N ranks on each host"},
    {"pernode", "", "",
     [](Use& use) {
       use.expand({"--npernode", "1"});
     },
     "Start one rank on each host"},
    {"npersocket", "N", "", [](Use& use) { map_by_count(use, "socket"); },
     "Start N ranks on each package"},
    {"ppr", "COUNT:LEVEL", "",
     [](Use& use) {
       use.expand({"--map-by", "ppr:" + use.values[0]});
     },
     ""},
    {"bind-to", "LEVEL", "", read_binding,
     "none, hwthread, core, l1cache, l2cache, l3cache, package or numa"},
    {"bind-to-core|bind-to-socket|bind-to-none", "", "",
     [](Use& use) { read_old_spelling(use, "--bind-to", "bind-to-"); }, ""},
    {"map-by", "LEVEL[:PE=N]", "", read_mapping,
     "Deal the ranks round packages, say, with N cores each"},
    {"bynode|byslot|bycore|bysocket", "", "",
     [](Use& use) { read_old_spelling(use, "--map-by", "by"); }, ""},
    {"rr", "", "",
     [](Use& use) {
       use.expand({"--map-by", "node"});
     },
     ""},
    {"cpus-per-rank|cpus-per-proc", "N", "--cpus-per-rank",
     [](Use& use) { use.options.placing.places_per_rank = use.number(1, most_ranks); },
     "Bind each rank to N cores"},
    {"cpu-list|cpu-set", "CORES", "--cpu-set", read_cpu_list,
     "Use only these cores, such as 0-3,8, in this order"},
    {"rankfile|rf", "FILE", "", read_rank_file, "Give each rank the host and cores that FILE says"},
    {"use-hwthread-cpus", "", "--use-hwthread-cpus",
     [](Use& use) { use.options.placing.count_hardware_threads = true; },
     "Count each hardware thread as a core"},
    {"report-bindings", "", "--report-bindings",
     [](Use& use) { use.options.placing.report = true; }, "Print each rank's processors"},
    {"display-map|display-devel-map|print-rank-map", "", "--display-map",
     [](Use& use) { use.options.show_map = true; }, "Print each rank's host and program too"},
    {"display-allocation|display-devel-allocation", "", "--display-allocation",
     [](Use& use) { use.options.show_allocation = true; }, "Print the hosts and their slots"},
    {"display", "map,bindings,allocation", "", read_display, "The same three"},
    {"do-not-launch", "", "--do-not-launch",
     [](Use& use) {
       use.options.launch = false;
       use.options.show_map = true;
     },
     "Print the map, and start nothing"},
};

}  // namespace

std::span<const Flag> placement_flags() { return placement_table; }

}  // namespace plumb::launch
