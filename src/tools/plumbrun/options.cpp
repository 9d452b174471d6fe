#include "src/tools/plumbrun/options.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdlib>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb::launch {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

// One use of a flag.
struct Use {
  Options& options;
  std::string_view flag;
  std::vector<std::string> values;

  [[noreturn]] void reject(std::string_view wanted) const {
    fail(Fault::invalid_argument, "{} needs {}, not '{}'", flag, wanted, printable(values[0]));
  }
  int number(std::string_view text, int least, int most) const {
    int value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || value < least || value > most)
      reject(fmt::format("a whole number from {} to {}", least, most));
    return value;
  }
  int number(int least, int most) const { return number(values[0], least, most); }
  void set(std::string_view name, std::string_view value) const {
    Settings().set(name, value);
    options.environment.push_back(fmt::format("{}={}", name, value));
  }
};

std::optional<HardwareLevel> level_named(std::string_view name) {
  constexpr std::string_view names[] = {"hwthread", "core",    "l1cache", "l2cache",
                                        "l3cache",  "package", "numa"};
  const auto* found = std::find(names, std::end(names), name == "socket" ? "package" : name);
  if (found == std::end(names)) return std::nullopt;
  return static_cast<HardwareLevel>(found - names);
}

void read_binding(Use& use) {
  const std::string name = lower_case(use.values[0].substr(0, use.values[0].find(':')));
  const std::optional<HardwareLevel> level = level_named(name);
  if (!level && name != "none")
    use.reject("none, hwthread, core, l1cache, l2cache, l3cache, package, socket or numa");
  use.options.placing.bind = level ? Placing::always : Placing::never;
  use.options.placing.level = level.value_or(HardwareLevel::core);
}

// [ppr:COUNT:]OBJECT[:PE=COUNT][:OTHER...]
void read_mapping(Use& use) {
  std::string text = lower_case(use.values[0]);
  std::replace(text.begin(), text.end(), ',', ':');
  const std::vector<std::string_view> parts = split(text, ':');
  const size_t object = parts.size() >= 3 && parts[0] == "ppr" ? 2 : 0;
  const std::string_view name = parts.empty() ? "?" : parts[object];
  const std::optional<HardwareLevel> level = level_named(name);
  if (!level && name != "node" && name != "slot" && !name.empty())
    use.reject("slot, node, a level that --bind-to takes, or ppr:COUNT:one of those");
  if (level > HardwareLevel::core) use.options.placing.spread = level;
  if (object != 0)
    use.options.ranks_per_node = use.number(parts[1], 1, most_ranks) *
                                 (level ? static_cast<int>(Topology().places(*level).size()) : 1);
  for (const std::string_view part : parts)
    if (part.starts_with("pe="))
      use.options.placing.places_per_rank = use.number(part.substr(3), 1, most_ranks);
}

void read_variable(Use& use) {
  const std::string& text = use.values[0];
  if (text.empty() || text[0] == '=') use.reject("NAME or NAME=value");
  // As with mpirun, a variable given with the first program goes to all of them.
  std::vector<std::string>& list = use.options.programs.size() == 1
                                       ? use.options.environment
                                       : use.options.programs.back().environment;
  if (text.find('=') != std::string::npos)
    list.push_back(text);
  else if (const char* value = std::getenv(text.c_str()))
    list.push_back(text + "=" + value);
}

// Most parameters tune Open MPI's own transports, and mean nothing here. These few do more.
void read_mca(Use& use) {
  if (use.values[0] == "hwloc_base_binding_policy") {
    use.values.erase(use.values.begin());
    read_binding(use);
  } else if (use.values[0] == "mca_base_env_list") {
    for (const std::string_view variable : split(use.values[1], ';')) {
      Use one{use.options, use.flag, {std::string(variable)}};
      read_variable(one);
    }
  } else if (use.values[0].starts_with("coll_")) {
    use.options.notes.push_back(fmt::format("{} {} has no effect; `plumb algorithms` lists Plumb's",
                                            use.flag, printable(use.values[0])));
  }
}

struct Flag {
  // Spellings, separated by '|'. Each may be written with one dash or two.
  std::string_view names;
  // A word for each value. A value in brackets is optional, and follows '='.
  std::string_view values;
  // Whether mpirun is given the flag when it starts the job.
  enum { own, mpirun } reader;
  void (*apply)(Use&);
  std::string_view help;
};

constexpr Flag flags[] = {
    {"n|np|c", "N", Flag::mpirun,
     [](Use& use) { use.options.programs.back().processes = use.number(1, INT_MAX); },
     "Start N ranks of the program (default: one for each core)"},
    {"x", "NAME[=VALUE]", Flag::own, read_variable, "Set a variable for the ranks"},
    {"wdir|wd", "FOLDER", Flag::mpirun,
     [](Use& use) { use.options.programs.back().directory = use.values[0]; },
     "Start the program in FOLDER"},
    {"bind-to", "LEVEL", Flag::mpirun, read_binding,
     "none, hwthread, core, l1cache, l2cache, l3cache, package or numa"},
    {"map-by", "LEVEL[:PE=N]", Flag::mpirun, read_mapping,
     "Deal the ranks round packages, say, with N cores each"},
    {"cpus-per-rank|cpus-per-proc", "N", Flag::mpirun,
     [](Use& use) { use.options.placing.places_per_rank = use.number(1, most_ranks); },
     "Bind each rank to N cores"},
    {"use-hwthread-cpus", "", Flag::mpirun,
     [](Use& use) { use.options.placing.count_hardware_threads = true; },
     "Count each hardware thread as a core"},
    {"report-bindings", "", Flag::mpirun, [](Use& use) { use.options.placing.report = true; },
     "Print each rank's processors"},
    {"host|H|hostfile|machinefile", "HOSTS", Flag::mpirun,
     [](Use& use) { use.options.names_hosts = true; },
     "Run on these hosts, through Open MPI's mpirun"},
    {"npernode|N", "N", Flag::mpirun,
     [](Use& use) { use.options.ranks_per_node = use.number(1, most_ranks); },
     "Start N ranks on each host"},
    {"stdin", "RANK|none", Flag::mpirun,
     [](Use& use) {
       use.options.stdin_rank = use.values[0] == "none" ? -1 : use.number(0, INT_MAX);
     },
     "Give standard input to RANK (default: 0)"},
    {"tag-output", "", Flag::mpirun, [](Use& use) { use.options.tag_output = true; },
     "Start each line of output with its job and rank"},
    {"merge-stderr-to-stdout", "", Flag::mpirun, [](Use& use) { use.options.merge_stderr = true; },
     "Write the ranks' standard error to standard output"},
    {"timeout", "SECONDS", Flag::mpirun,
     [](Use& use) { use.options.timeout_seconds = use.number(0, INT_MAX); },
     "End the job after this long, with status 110"},
    {"leaks", "[=report|error]", Flag::own,
     [](Use& use) { use.set("PLUMB_LEAKS", use.values.empty() ? "report" : use.values[0]); },
     "Report leaked handles at finalize; 'error' also fails the job"},
    {"leaks-json", "FILE", Flag::own, [](Use& use) { use.set("PLUMB_LEAKS_JSON", use.values[0]); },
     "Write the leak report as JSON"},
    {"leaks-suppressions", "FILE", Flag::own,
     [](Use& use) { use.set("PLUMB_LEAKS_SUPPRESSIONS", use.values[0]); },
     "Silence the leaks that FILE names"},
    {"check", "", Flag::own, [](Use& use) { use.set("PLUMB_CHECK", "1"); },
     "Stop when ranks disagree on a collective"},
    {"hang-seconds", "N", Flag::own, [](Use& use) { use.set("PLUMB_HANG_SECONDS", use.values[0]); },
     "Report ranks that have waited N seconds"},
    {"record", "FOLDER", Flag::own, [](Use& use) { use.set("PLUMB_RECORD", use.values[0]); },
     "Record the job's MPI calls in FOLDER"},
    {"valgrind", "", Flag::own, [](Use& use) { use.options.valgrind = true; },
     "Run each rank under Valgrind, and merge equal findings"},
    {"mca|gmca|prtemca|pmixmca", "NAME VALUE", Flag::mpirun, read_mca,
     "Open MPI's parameters, which only mpirun heeds"},
    {"oversubscribe|allow-run-as-root", "", Flag::own, [](Use&) {}, "Accepted, and never needed"},
    {"help|h", "", Flag::own, [](Use& use) { use.options.help = true; }, "Print this text"},
    {"version|V", "", Flag::own, [](Use& use) { use.options.version = true; }, "Print the version"},
    {"quiet|q|verbose|v|enable-recovery|display-map|display-allocation", "", Flag::mpirun,
     [](Use&) {}, ""},
    {"rank-by|prefix", "VALUE", Flag::mpirun, [](Use&) {}, ""},
    // Serves the one-rank job that started it, whose listening socket is standard input.
    {"serve", "", Flag::own, [](Use& use) { use.options.serve = true; }, ""},
};

std::string with_dashes(std::string_view name) {
  return fmt::format("{}{}", name.size() > 2 ? "--" : "-", name);
}

const Flag& find_flag(std::string_view spelling) {
  const std::string_view name = spelling.substr(spelling.starts_with("--") ? 2 : 1);
  std::vector<std::string_view> known;
  for (const Flag& flag : flags)
    for (const std::string_view candidate : split(flag.names, '|')) {
      if (candidate == name) return flag;
      if (!flag.help.empty()) known.push_back(candidate);
    }
  const std::string_view guess = nearest_word(name, known);
  fail(Fault::invalid_argument, "{} is not a flag; {}", printable(spelling),
       guess.empty() ? "`plumbrun --help` lists them"
                     : fmt::format("did you mean {}?", with_dashes(guess)));
}

// Reads the flag that starts `words`, and returns how many words it took.
size_t read_flag(Options& options, std::span<char* const> words) {
  const std::string_view word = words[0];
  const size_t equals = word.find('=');
  Use use{options, word.substr(0, equals), {}};
  const Flag& flag = find_flag(use.flag);
  if (equals != std::string_view::npos) {
    if (flag.values.empty()) fail(Fault::invalid_argument, "{} takes no value", use.flag);
    use.values.emplace_back(word.substr(equals + 1));
  }
  const size_t needed = flag.values.starts_with('[') ? 0 : split(flag.values, ' ').size();
  size_t taken = 1;
  while (use.values.size() < needed) {
    if (taken == words.size()) fail(Fault::invalid_argument, "{} needs {}", use.flag, flag.values);
    use.values.emplace_back(words[taken++]);
  }
  if (flag.reader == Flag::mpirun) {
    std::vector<std::string>& passed = options.mpirun_flags.back();
    passed.emplace_back(use.flag);
    passed.insert(passed.end(), use.values.begin(), use.values.end());
  }
  flag.apply(use);
  return taken;
}

}  // namespace

Options parse_options(std::span<char* const> words) {
  Options options;
  for (size_t next = 0; next <= words.size(); ++next) {
    options.programs.push_back({.processes = 0});
    options.mpirun_flags.emplace_back();
    const auto is = [&](std::string_view word) {
      return next < words.size() && words[next] == word;
    };
    while (next < words.size() && words[next][0] == '-' && !is("--"))
      next += read_flag(options, words.subspan(next));
    if (options.help || options.version || options.serve) break;
    if (is("--")) ++next;
    std::vector<std::string>& arguments = options.programs.back().arguments;
    while (next < words.size() && !is(":")) arguments.emplace_back(words[next++]);
    if (arguments.empty())
      fail(Fault::invalid_argument, "no program was named; try `plumbrun -n 2 ./program`");
  }
  return options;
}

std::string usage() {
  std::string text =
      "Usage: plumbrun [FLAG...] PROGRAM [ARGUMENT...] [: [FLAG...] PROGRAM [ARGUMENT...]]...\n"
      "Starts an MPI job on Plumb.\n\nFlags:\n";
  for (const Flag& flag : flags) {
    if (flag.help.empty()) continue;
    std::string form;
    for (const std::string_view name : split(flag.names, '|'))
      form += (form.empty() ? "" : ", ") + with_dashes(name);
    if (!flag.values.empty())
      form += fmt::format("{}{}", flag.values[0] == '[' ? "" : " ", flag.values);
    if (form.size() > 28) form += "\n" + std::string(30, ' ');
    text += fmt::format("  {:28}  {}\n", form, flag.help);
  }
  return text;
}

}  // namespace plumb::launch
