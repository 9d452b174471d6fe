#include <climits>
#include <cstdlib>
#include <filesystem>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/whole_file.hpp"
#include "src/audit/report/wording.hpp"
#include "src/tools/plumb/command.hpp"
#include "src/tools/record/child.hpp"
#include "src/tools/record/inputs.hpp"

namespace plumb::record {
namespace {

constexpr size_t most_list_bytes = 1 << 20;

std::vector<std::string> commands_in(const std::string& path) {
  const std::string contents = read_whole_file(path == "-" ? "/dev/stdin" : path, most_list_bytes);
  std::string_view text = contents;
  if (text.find('\0') != text.npos)
    fail(Fault::invalid_argument, "{} is not UTF-8 text with a command on each line",
         printable(path));
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<std::string> commands;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const size_t start = line.find_first_not_of(" \t");
    if (start != line.npos && line[start] != '#') commands.emplace_back(line.substr(start));
  }
  if (commands.empty()) fail(Fault::invalid_argument, "{} has no command", printable(path));
  return commands;
}

// Where one command's jobs record. It is beside the output, which other hosts are likelier to see
// than a temporary folder.
class RecordingFolder {
 public:
  explicit RecordingFolder(const std::string& output) : path_(output + ".jobs-XXXXXX") {
    char resolved[PATH_MAX];
    if (!mkdtemp(path_.data()) || !realpath(path_.c_str(), resolved))
      fail_with_errno("cannot make a folder beside " + printable(output));
    path_ = resolved;
    setenv("PLUMB_RECORD", resolved, 1);
  }
  ~RecordingFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  Collection read() const { return read_collections(collections_in(path_)); }

 private:
  std::string path_;
};

class Collect : public tool::Command {
  void declare(tool::Flags& flags) override {
    flags.add("list", list_, "File with a shell command on each line, or - for standard input",
              tool::Flags::required);
    flags.add("-o,--output", output_, "Collection to write", tool::Flags::required);
    flags.add("--partition", partition_, "K/N: run only every N-th command, from the K-th");
    flags.add("--timeout", timeout_, 0, 1e9, "Seconds after which a command is ended");
  }

  int run() override {
    const Partition partition = Partition::parse(partition_);
    const std::vector<std::string> commands = commands_in(list_);
    require_replaceable(output_);
    const std::vector<size_t> share = partition.share_of(std::vector<uint64_t>(commands.size(), 1));
    std::string failures;
    for (const size_t index : share) {
      const std::string shown = printable(commands[index]);
      fmt::print("[{}/{}] {}\n", index + 1, commands.size(), shown);
      if (const std::string failure = record(commands[index]); !failure.empty())
        failures += fmt::format("plumb: `{}` {}\n", shown, failure);
    }
    if (share.empty()) replace_file(output_, all_.encode());
    if (share.empty() || all_.jobs.count != 0)
      fmt::print("Wrote {}: {} from {}\n", printable(output_), audit::counted(all_.size(), "entry"),
                 audit::counted(all_.jobs.count, "job"));
    std::fflush(stdout);
    fmt::print(stderr, "{}", failures);
    return failures.empty() ? 0 : 1;
  }

  // Returns how the command failed. The jobs that it finished count even then.
  std::string record(const std::string& command) {
    const PostponedEnd postponed;
    const RecordingFolder folder(output_);
    std::string failure = Child({"/bin/sh", "-c", command})
                              .wait(timeout_)
                              .value_or(fmt::format("was ended after {} s", timeout_));
    try {
      const Collection recorded = folder.read();
      if (recorded.jobs.count == 0)
        return failure.empty() ? "recorded nothing: no job reached MPI_Finalize on Plumb" : failure;
      all_.merge(recorded);
    } catch (const Error& error) {
      return fmt::format("left a bad recording: {}", error.what());
    }
    replace_file(output_, all_.encode());
    return failure;
  }

  std::string list_;
  std::string output_;
  std::string partition_ = "1/1";
  double timeout_ = 86400;
  Collection all_;
};

const tool::Registration collect_command("collect", "Run commands, and record their MPI calls",
                                         tool::make_command<Collect>);

}  // namespace
}  // namespace plumb::record
