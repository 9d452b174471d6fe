// The flags for programs, their variables, and Plumb's checks.
#include <climits>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumbrun/flags.hpp"
#include "src/tools/plumbrun/ranges.hpp"

namespace plumb::launch {
namespace {

// NAME=value, or NAME for the value that it has here.
void add_variable(Words& list, std::string_view text) {
  if (text.find('=') != std::string::npos)
    list.emplace_back(text);
  else if (const char* value = std::getenv(std::string(text).c_str()))
    list.push_back(fmt::format("{}={}", text, value));
}

void read_variable(Use& use) {
  if (use.values[0].empty() || use.values[0][0] == '=') use.reject("NAME or NAME=value");
  add_variable(
      use.reading.is_for_all ? use.options.environment : use.options.programs.back().environment,
      use.values[0]);
}

// Hydra's flags for all programs start with a 'g'.
Words& variables_of(const Use& use) {
  const bool for_all = use.flag.find('g') != std::string::npos;
  return for_all ? use.options.environment : use.options.programs.back().environment;
}

void read_name_and_value(Use& use) {
  if (use.values[0].empty()) use.reject("the name of a variable");
  add_variable(variables_of(use), use.values[0] + "=" + use.values[1]);
}

void read_names(Use& use) {
  for (const std::string_view name : split(use.values[0], ','))
    add_variable(variables_of(use), name);
}

// Parameters tune Open MPI's launcher, which gets them, or its library, which is not there.
void read_mca(Use& use) {
  const std::string& name = use.values[0];
  const std::string_view framework = std::string_view(name).substr(0, name.find('_'));
  const Words given = std::exchange(use.for_mpirun, {});
  const auto remark = [&](std::string_view advice) {
    use.remark(fmt::format("{} {}", use.flag, name), advice);
  };
  if (name == "hwloc_base_binding_policy" || name == "hwloc_default_binding_policy") {
    use.expand({"--bind-to", use.values[1]});
  } else if (name == "rmaps_base_mapping_policy" || name == "rmaps_default_mapping_policy") {
    use.expand({"--map-by", use.values[1]});
  } else if (name == "mca_base_env_list") {
    for (const std::string_view variable : split(use.values[1], ';'))
      use.expand({"-x", std::string(variable)});
  } else if (framework == "coll") {
    remark("`plumb algorithms` lists Plumb's");
  } else if (framework == "btl" || framework == "pml" || framework == "mtl" || framework == "osc") {
    remark("PLUMB_OFI_PROVIDER and PLUMB_OFI_DOMAIN choose the network");
  } else if (framework == "io" || framework == "mpi" || framework == "fcoll") {
    remark("`plumb info` lists Plumb's settings");
  } else {
    use.for_mpirun = given;
  }
}

constexpr Flag general_table[] = {
    {"n|np|c", "N", "",
     [](Use& use) { use.options.programs.back().processes = use.number(1, INT_MAX); },
     "Start N ranks of the program (default: one for each slot or core)"},
    {"app|configfile", "FILE", "", [](Use& use) { use.reading.application_file = use.values[0]; },
     "Read the programs and their flags from FILE, one a line"},
    {"x|set-env", "NAME[=VALUE]", "", read_variable, "Set a variable for the ranks"},
    {"genv|env", "NAME VALUE", "", read_name_and_value,
     "Set a variable for all programs, or for this one"},
    {"genvlist|envlist", "NAMES", "", read_names, ""},
    {"wdir|wd", "FOLDER", "",
     [](Use& use) { use.options.programs.back().directory = use.values[0]; },
     "Start the program in FOLDER"},
    {"path", "FOLDERS", "", [](Use& use) { use.reading.path = use.values[0]; },
     "Look for the program in FOLDERS first"},
    {"gwdir", "FOLDER", "", [](Use& use) { use.reading.directory_for_all = use.values[0]; }, ""},
    {"gpath", "FOLDERS", "", [](Use& use) { use.reading.path_for_all = use.values[0]; }, ""},
    {"stdin", "RANK|none", "--stdin",
     [](Use& use) {
       use.options.stdin_rank = use.values[0] == "none" ? -1 : use.number(0, INT_MAX);
     },
     "Give standard input to RANK (default: 0)"},
    {"timeout", "SECONDS", "--timeout",
     [](Use& use) { use.options.timeout_seconds = use.number(0, INT_MAX); },
     "Show where the ranks are after this long, and end the job with status 110"},
    {"iface", "INTERFACE", "", [](Use& use) { use.set("PLUMB_OFI_DOMAIN", use.values[0]); },
     "Use this network interface or device between hosts"},
    {"leaks", "[=report|error]", "",
     [](Use& use) { use.set("PLUMB_LEAKS", use.values.empty() ? "report" : use.values[0]); },
     "Report leaked handles at finalize; 'error' also fails the job"},
    {"leaks-json", "FILE", "", [](Use& use) { use.set("PLUMB_LEAKS_JSON", use.values[0]); },
     "Write the leak report as JSON; FOLDER/ gets a file for each job"},
    {"leaks-suppressions", "FILE", "",
     [](Use& use) { use.set("PLUMB_LEAKS_SUPPRESSIONS", use.values[0]); },
     "Silence the leaks that FILE names"},
    {"check", "[=strict]", "",
     [](Use& use) {
       if (!use.values.empty() && lower_case(use.values[0]) != "strict")
         fail(Fault::invalid_argument, "{} takes no value but 'strict'", use.flag);
       use.set("PLUMB_CHECK", use.values.empty() ? "1" : "strict");
     },
     "Stop when ranks disagree on a collective; 'strict' finds more mistakes"},
    {"check-seed", "N", "", [](Use& use) { use.set("PLUMB_CHECK_SEED", use.values[0]); },
     "With --check=strict, let N choose the senders that wildcards match"},
    {"hang-seconds", "N", "", [](Use& use) { use.set("PLUMB_HANG_SECONDS", use.values[0]); },
     "Report ranks that have waited N seconds"},
    {"hang-end", "", "", [](Use& use) { use.set("PLUMB_HANG_END", "1"); },
     "End the job after that report"},
    {"gdb", "RANKS", "",
     [](Use& use) {
       use.options.gdb_ranks = from_ranges(use.values[0]);
       if (use.options.gdb_ranks.empty()) use.reject("ranks, such as 0,2-3");
     },
     "Start these ranks under gdb"},
    {"profile", "", "", [](Use& use) { use.set("PLUMB_PROFILE", "1"); },
     "Show at finalize which lines spent the time in MPI, and for whom they waited"},
    {"profile-html", "FILE", "", [](Use& use) { use.set("PLUMB_PROFILE_HTML", use.values[0]); },
     "Also write the profile as a page"},
    {"profile-json", "FILE", "", [](Use& use) { use.set("PLUMB_PROFILE_JSON", use.values[0]); },
     "Also write the profile as JSON"},
    {"record", "FOLDER", "", [](Use& use) { use.set("PLUMB_RECORD", use.values[0]); },
     "Record the job's MPI calls in FOLDER"},
    {"valgrind", "", "", [](Use& use) { use.options.valgrind = true; },
     "Run each rank under Valgrind, and merge equal findings"},
    {"verbose|v", "", "",
     [](Use& use) {
       use.options.verbose = true;
       use.set("PLUMB_VERBOSE", "1");
     },
     "Print what the job got: library, launcher, hosts, binding and network"},
    {"quiet|q", "", "", [](Use& use) { use.options.quiet = true; },
     "Make no remark on flags that have no effect"},
    {"mca|gmca|omca|prtemca|pmixmca|gpmixmca", "NAME VALUE", as_given, read_mca,
     "Open MPI's parameters; those of its launcher go to mpirun"},
    {"oversubscribe", "", "", [](Use& use) { use.options.oversubscribe = true; },
     "Allow more ranks than slots, as plumbrun does anyway"},
    {"allow-run-as-root", "", "", [](Use&) {}, "Accepted, and never needed"},
    {"genvall|envall|noprefix|disable-x|disable-recovery", "", "", [](Use&) {}, ""},
    {"help|h", "", "", [](Use& use) { use.options.help = true; }, "Print this text"},
    {"version|V|info", "", "", [](Use& use) { use.options.version = true; }, "Print the version"},
    // Serves the one-rank job that started it, whose listening socket is standard input.
    {"serve", "", "", [](Use& use) { use.options.serve = true; }, ""},
    {"task-of", "LAUNCHER", "", [](Use& use) { use.options.task_of = use.values[0]; }, ""},
};

}  // namespace

std::span<const Flag> general_flags() { return general_table; }

}  // namespace plumb::launch
