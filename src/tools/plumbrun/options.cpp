#include "src/tools/plumbrun/options.hpp"

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumbrun/flags.hpp"

namespace plumb::launch {
namespace {

std::string with_dashes(std::string_view name) {
  return fmt::format("{}{}", name.size() > 2 ? "--" : "-", name);
}

const Flag& find_flag(std::string_view spelling) {
  const std::string_view name = spelling.substr(spelling.starts_with("--") ? 2 : 1);
  std::vector<std::string_view> known;
  for (const auto group : {general_flags(), placement_flags(), output_flags(), inert_flags()})
    for (const Flag& flag : group)
      for (const std::string_view candidate : split(flag.names, '|')) {
        if (candidate == name) return flag;
        if (!flag.help.empty()) known.push_back(candidate);
      }
  const std::string_view guess = nearest_word(name, known);
  fail(Fault::invalid_argument, "{} is not a flag; {}", printable(spelling),
       guess.empty() ? "`plumbrun --help` lists them"
                     : fmt::format("did you mean {}?", with_dashes(guess)));
}

// Returns how many of `words` the flag and its values take.
size_t take_values(const Flag& flag, std::span<const std::string> words, Use& use) {
  if (use.flag.size() < words[0].size()) {
    if (flag.values.empty()) fail(Fault::invalid_argument, "{} takes no value", use.flag);
    use.values.push_back(words[0].substr(use.flag.size() + 1));
  }
  const size_t needed = flag.values.starts_with('[') ? 0 : split(flag.values, ' ').size();
  size_t taken = 1;
  while (use.values.size() < needed) {
    const size_t equals = use.values.empty() ? std::string::npos : use.values[0].find('=');
    if (flag.values == "NAME VALUE" && equals != std::string::npos) {
      use.values = {use.values[0].substr(0, equals), use.values[0].substr(equals + 1)};
      break;
    }
    if (taken == words.size()) fail(Fault::invalid_argument, "{} needs {}", use.flag, flag.values);
    use.values.push_back(words[taken++]);
  }
  return taken;
}

// Reads the flag that starts `words`, and returns how many words it took.
size_t read_flag(Reading& reading, std::span<const std::string> words) {
  Use use{
      reading, reading.options, std::string_view(words[0]).substr(0, words[0].find('=')), {}, {}};
  const Flag& flag = find_flag(use.flag);
  const size_t taken = take_values(flag, words, use);
  if (!flag.mpirun.empty()) {
    use.for_mpirun = use.values;
    use.for_mpirun.emplace(use.for_mpirun.begin(),
                           flag.mpirun == as_given ? use.flag : flag.mpirun);
  }
  if (flag.apply)
    flag.apply(use);
  else
    use.remark(use.flag, flag.help);
  Words& passed = reading.options.mpirun_flags.back();
  passed.insert(passed.end(), use.for_mpirun.begin(), use.for_mpirun.end());
  return taken;
}

// Takes the flags off the front of `words`.
void read_flags(Reading& reading, std::span<const std::string>& words) {
  while (!words.empty() && words[0].starts_with('-') && words[0] != "--")
    words = words.subspan(read_flag(reading, words));
  if (!words.empty() && words[0] == "--") words = words.subspan(1);
}

void look_on_own_path(std::string& program, std::string_view path) {
  if (program.find('/') != std::string::npos) return;
  for (const std::string_view folder : split(path, ':')) {
    const std::unique_ptr<char, void (*)(void*)> absolute(
        realpath(std::string(folder).c_str(), nullptr), std::free);
    if (!absolute) continue;
    std::string candidate = fmt::format("{}/{}", absolute.get(), program);
    if (access(candidate.c_str(), X_OK) != 0 || access((candidate + "/").c_str(), F_OK) == 0)
      continue;
    program = std::move(candidate);
    return;
  }
}

// Reads programs that are joined by colons. The first of them has been begun.
void read_programs(Reading& reading, std::span<const std::string> words,
                   const SpawnCommand& usual) {
  Options& options = reading.options;
  const std::string usual_path = reading.path;
  const std::string_view separator = options.task_of.empty() ? ":" : task_separator;
  for (;;) {
    read_flags(reading, words);
    Words& arguments = options.programs.back().arguments;
    for (; !words.empty() && words[0] != separator; words = words.subspan(1))
      arguments.push_back(words[0]);
    if (options.help || options.version) return;
    if (arguments.empty())
      fail(Fault::invalid_argument, "no program was named; try `plumbrun -n 2 ./program`");
    look_on_own_path(arguments[0], std::exchange(reading.path, usual_path));
    if (words.empty()) return;
    words = words.subspan(1);
    reading.is_for_all = false;
    options.programs.push_back(usual);
    options.mpirun_flags.emplace_back();
  }
}

// Each line is a program. What the command line says of a program holds for them all.
void read_application_file(Reading& reading) {
  Options& options = reading.options;
  const SpawnCommand usual = options.programs.back();
  reading.is_for_all = false;
  for (Line& line : read_lines(std::exchange(reading.application_file, {}))) try {
      if (line.words.back() == ":") line.words.pop_back();
      if (!options.programs.back().arguments.empty()) {
        options.programs.push_back(usual);
        options.mpirun_flags.emplace_back();
      }
      std::span<const std::string> words = line.words;
      const std::string usual_path = reading.path;
      read_flags(reading, words);
      // Hydra's files may have a line of flags alone.
      if (words.empty()) continue;
      read_programs(reading, words, usual);
      reading.path = usual_path;
    } catch (const Error& error) {
      fail(error.fault(), "{}: {}", line.place, error.what());
    }
  if (options.programs.back().arguments.empty())
    fail(Fault::invalid_argument, "the application file does not end with a program");
}

std::string describe_flags(std::span<const Flag> flags) {
  std::string text;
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

}  // namespace

void Use::reject(std::string_view wanted) const {
  fail(Fault::invalid_argument, "{} needs {}, not '{}'", flag, wanted, printable(values[0]));
}

int Use::number(std::string_view text, int least, int most) const {
  const int value = whole_number(text).value_or(-1);
  if (value < least || value > most)
    reject(fmt::format("a whole number from {} to {}", least, most));
  return value;
}

void Use::set(std::string_view setting, std::string_view value) const {
  Settings().set(setting, value);
  options.environment.push_back(fmt::format("{}={}", setting, value));
}

void Use::expand(const Words& words) const { read_flag(reading, words); }

void Use::remark(std::string_view what, std::string_view advice) const {
  options.remarks.push_back(
      {fmt::format("{} has no effect; {}", printable(what), advice), !for_mpirun.empty()});
}

Options parse_options(const Words& words) {
  const SpawnCommand usual{.processes = 0};
  Reading reading{.options = {.programs = {usual}, .mpirun_flags = {{}}}};
  std::span<const std::string> rest = words;
  read_flags(reading, rest);
  const Options& options = reading.options;
  if (options.help || options.version || options.serve) return options;
  if (reading.application_file.empty()) {
    // The path that was given so far is the first program's alone.
    const std::string path = std::exchange(reading.path, {});
    Words programs{"--"};
    programs.insert(programs.end(), rest.begin(), rest.end());
    read_programs(reading, programs, usual);
    look_on_own_path(reading.options.programs[0].arguments[0], path);
  } else if (rest.empty()) {
    read_application_file(reading);
  } else {
    fail(Fault::invalid_argument,
         "the application file names the programs, so '{}' is one too many", printable(rest[0]));
  }
  if (!reading.application_file.empty())
    fail(Fault::invalid_argument, "an application file must be named once, before any program");
  for (SpawnCommand& program : reading.options.programs) {
    if (program.directory.empty()) program.directory = reading.directory_for_all;
    if (!program.arguments.empty()) look_on_own_path(program.arguments[0], reading.path_for_all);
  }
  return options;
}

std::string usage() {
  return fmt::format(
      "Usage: plumbrun [FLAG...] PROGRAM [ARGUMENT...] [: [FLAG...] PROGRAM [ARGUMENT...]]...\n"
      "Starts an MPI job on Plumb. It also takes the other flags of Open MPI's and Hydra's\n"
      "launchers, and remarks on those that have no effect.\n\n"
      "Flags:\n{}\nFlags that place the ranks:\n{}\nFlags for the ranks' output:\n{}",
      describe_flags(general_flags()), describe_flags(placement_flags()),
      describe_flags(output_flags()));
}

}  // namespace plumb::launch
