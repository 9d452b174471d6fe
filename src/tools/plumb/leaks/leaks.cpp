#include <algorithm>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/whole_file.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/tools/plumb/command.hpp"
#include "src/tools/plumb/leaks/suite.hpp"

namespace plumb::tool {

std::string Suite::path_from_root(const std::string& file) const {
  const std::filesystem::path whole = std::filesystem::path(file).lexically_normal();
  const std::filesystem::path relative = whole.lexically_relative(root);
  return relative.empty() || *relative.begin() == ".." ? whole : relative;
}

const audit::Frame* Suite::place_of(const audit::Group& leak) const {
  const audit::Stack& stack = leak.first.stack;
  auto found = std::ranges::find_if(stack, [&](const audit::Frame& frame) {
    return audit::is_users(frame) && !path_from_root(frame.file).starts_with('/');
  });
  if (found == stack.end()) found = std::ranges::find_if(stack, audit::is_users);
  return found == stack.end() ? nullptr : &*found;
}

namespace {

std::string as_json(const Suite& suite) { return suite.total.json(); }

constexpr std::pair<std::string_view, std::string (*)(const Suite&)> leak_formats[] = {
    {"text", as_text},   {"json", as_json},
    {"sarif", as_sarif}, {"github", as_github_annotations},
    {"junit", as_junit}, {"suppressions", as_suppressions}};

std::vector<std::filesystem::path> reports_in(const std::string& path) {
  if (std::error_code error; !std::filesystem::is_directory(path, error)) return {path};
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path))
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  if (files.empty())
    fail(Fault::invalid_argument, "{} holds no leak report (*.json)", printable(path));
  std::ranges::sort(files);
  return files;
}

audit::LeakReport read_report(const std::string& path) {
  const std::string text = read_whole_file(path, size_t{1} << 30);
  try {
    return audit::LeakReport::from_json(text);
  } catch (const Error& error) {
    fail(Fault::invalid_argument, "{}: {}", printable(path), error.what());
  }
}

// A line is unused only if no job had a use for it.
void add_suppressions(std::vector<audit::Suppression>& all,
                      const std::vector<audit::Suppression>& more) {
  for (const audit::Suppression& one : more) {
    const auto same = std::ranges::find_if(all, [&](const audit::Suppression& known) {
      return known.line == one.line && known.kind == one.kind && known.pattern == one.pattern;
    });
    if (same == all.end()) {
      all.push_back(one);
    } else {
      same->silenced += one.silenced;
      same->is_used |= one.is_used;
    }
  }
}

class Leaks : public Command {
  void declare(Flags& flags) override {
    flags.add("reports", paths_, "Files that --leaks-json wrote, or folders of them",
              Flags::required);
    flags.add("--format", format_, "text, json, sarif, github, junit or suppressions");
    flags.add("-o,--output", output_, "A file to write, in place of standard output");
    flags.add("--root", root_, "The top of the source tree, for sarif and github");
    flags.add("--error", leaks_are_errors_, "Give status 1 if there is a leak");
  }

  int run() override {
    const auto* format = std::ranges::find(leak_formats, lower_case(format_),
                                           [](const auto& entry) { return entry.first; });
    if (format == std::end(leak_formats))
      fail(Fault::invalid_argument,
           "--format {} is not one of text, json, sarif, github, junit and suppressions",
           printable(format_));
    const Suite suite = read_suite();
    const std::string text = format->second(suite);
    if (output_.empty())
      fmt::print("{}", text);
    else
      replace_file(output_, text);
    return leaks_are_errors_ && !suite.total.is_clean() ? 1 : 0;
  }

  Suite read_suite() const {
    Suite suite{std::filesystem::weakly_canonical(std::filesystem::absolute(root_))};
    audit::LeakReport& total = suite.total;
    std::map<std::string, std::string> module_of_file;
    for (const std::string& path : paths_)
      for (const std::filesystem::path& file : reports_in(path)) {
        if (std::error_code error; std::filesystem::equivalent(file, output_, error))
          fail(Fault::invalid_argument, "{} is both a report to read and the output",
               printable(output_));
        const audit::LeakReport& report =
            suite.jobs.emplace_back(Suite::Job{file, read_report(file)}).report;
        total.ranks = std::max(total.ranks, report.ranks);
        add_suppressions(total.suppressions, report.suppressions);
        for (audit::Group group : report.groups) {
          // One source file may be built into many of the suite's programs.
          for (audit::Frame& frame : group.first.stack)
            if (audit::is_users(frame))
              frame.module = module_of_file.try_emplace(frame.file, frame.module).first->second;
          total.groups.push_back(std::move(group));
        }
      }
    total.groups = audit::for_reading(std::move(total.groups));
    return suite;
  }

  std::vector<std::string> paths_;
  std::string format_ = "text";
  std::string output_;
  std::string root_ = ".";
  bool leaks_are_errors_ = false;
};

const Registration leaks_command("leaks", "Merge leak reports, and write them for a CI system",
                                 make_command<Leaks>);

}  // namespace
}  // namespace plumb::tool
