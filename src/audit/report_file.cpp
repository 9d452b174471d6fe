#include "src/audit/report_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "device/core/text.hpp"
#include "device/platform/file_descriptor.hpp"
#include "device/platform/whole_file.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

// And those above it. What goes wrong shows when the file is opened.
void make_folder_of(const std::string& path) {
  for (size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1))
    mkdir(path.substr(0, end).c_str(), 0777);
}

}  // namespace

ReportFile::ReportFile(Device& device, const char* setting, const char* suffix)
    : setting_(setting),
      path_(device.settings().text(setting)),
      is_in_folder_(path_.ends_with('/')) {
  if (path_.empty()) return;
  char folder[PATH_MAX];
  if (path_[0] != '/' && getcwd(folder, sizeof folder)) path_ = fmt::format("{}/{}", folder, path_);
  const Identity& identity = device.bootstrap().identity();
  // A launcher may give two jobs one ID, and a spawned job inherits the setting.
  if (is_in_folder_)
    path_ += fmt::format("{}.{:08x}.{}.{}", program_invocation_short_name, identity.job->id(),
                         getpid(), suffix);
  else if (!identity.parent_port.empty())
    path_ += fmt::format(".{}", identity.job->id());
}

bool ReportFile::write(std::string_view what, std::string_view contents) const {
  if (is_in_folder_) make_folder_of(path_);
  reserve_standard_descriptors();
  FILE* file = std::fopen(path_.c_str(), "we");
  const bool written =
      file && std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  if (file && std::fclose(file) == 0 && written) return true;
  const int cause = errno;
  print_report(fmt::format("plumb: cannot write {} to {} ({}): {}\n", what, printable(path_),
                           setting_, std::strerror(cause)));
  return false;
}

std::string own_command_line() try {
  std::string words = read_whole_file("/proc/self/cmdline", size_t{1} << 22);
  std::ranges::replace(words, '\0', ' ');
  return words.substr(0, std::min<size_t>(words.find_last_not_of(' ') + 1, 1000));
} catch (const Error&) {
  return program_invocation_name;
}

}  // namespace plumb::audit
