// The flags that mark the ranks' output, or send it to files.
#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumbrun/flags.hpp"

namespace plumb::launch {
namespace {

// The style, for a flag that is about to change it.
OutputStyle& style_for(const Use& use) {
  Words& flags = use.options.output_flags;
  flags.emplace_back(use.flag);
  flags.insert(flags.end(), use.values.begin(), use.values.end());
  return use.options.output;
}

// NAME[:nocopy]. The suffixes are patterns.
void write_files(Use& use, std::string_view out_suffix, std::string_view error_suffix) {
  std::string_view name = use.values[0];
  OutputStyle& style = style_for(use);
  style.copy = !lower_case(name).ends_with(":nocopy");
  if (!style.copy) name = name.substr(0, name.rfind(':'));
  if (name.empty()) use.reject("a path");
  const std::string pattern = replaced(name, {{"%", "%%"}});
  style.out_file = pattern + std::string(out_suffix);
  style.error_file = pattern + std::string(error_suffix);
}

// Open MPI 5's DIRECTIVE[,DIRECTIVE...][:QUALIFIER...]
void read_output(Use& use) {
  const bool copy = lower_case(use.values[0]).find(":nocopy") == std::string::npos;
  for (const std::string_view item : split(use.values[0], ',')) {
    const std::string_view directive = item.substr(0, item.find(':'));
    const size_t equals = directive.find('=');
    const std::string name = lower_case(directive.substr(0, equals));
    const bool has_path = equals != std::string::npos;
    const std::string path =
        fmt::format("{}{}", directive.substr(equals + 1), copy ? "" : ":nocopy");
    if (name.starts_with("tag"))
      use.expand({"--tag-output"});
    else if (name.starts_with("time"))
      use.expand({"--timestamp-output"});
    else if (name.starts_with("merge"))
      use.expand({"--merge-stderr-to-stdout"});
    else if (name == "rank")
      use.expand({"--prepend-rank"});
    else if (name.starts_with("dir") && has_path)
      use.expand({"--output-directory", path});
    else if (name.starts_with("file") && has_path)
      use.expand({"--output-prefix", path});
    else if (name == "xml" || name == "raw" || name.empty())
      use.remark(fmt::format("{} {}", use.flag, item), "plumbrun passes on whole lines of text");
    else
      use.reject("tag, timestamp, merge, dir=FOLDER or file=NAME");
  }
}

constexpr Flag output_table[] = {
    {"tag-output", "", "", [](Use& use) { style_for(use).tag = "[%j,%r]<%s>:"; },
     "Start each line with its job, rank and stream"},
    {"prepend-rank|l", "", "", [](Use& use) { style_for(use).tag = "[%r] "; },
     "Start each line with its rank"},
    {"prepend-pattern", "PATTERN", "", [](Use& use) { style_for(use).tag = use.values[0]; },
     "Start each line with PATTERN, where %r is the rank and %h the host"},
    {"timestamp-output|prepend-timestamp", "", "",
     [](Use& use) { style_for(use).timestamps = true; }, "Start each line with the time"},
    {"merge-stderr-to-stdout", "", "", [](Use& use) { style_for(use).merge_stderr = true; },
     "Write standard error to standard output"},
    {"output-filename|output-directory", "FOLDER[:nocopy]", "",
     [](Use& use) { write_files(use, "/%j/rank.%R/stdout", "/%j/rank.%R/stderr"); },
     "Also write FOLDER/1/rank.N/stdout and stderr"},
    {"output-prefix", "NAME[:nocopy]", "",
     [](Use& use) { write_files(use, ".%j.%r.out", ".%j.%r.err"); }, ""},
    {"outfile-pattern|outfile", "PATTERN", "",
     [](Use& use) { style_for(use).out_file = use.values[0]; },
     "Write standard output to the files that PATTERN names"},
    {"errfile-pattern|errfile", "PATTERN", "",
     [](Use& use) { style_for(use).error_file = use.values[0]; }, "The same for standard error"},
    {"output", "LIST[:nocopy]", "", read_output,
     "Any of tag, timestamp, merge, dir=FOLDER and file=NAME"},
};

}  // namespace

std::span<const Flag> output_flags() { return output_table; }

}  // namespace plumb::launch
