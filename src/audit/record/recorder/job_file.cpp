#include "src/audit/record/recorder/job_file.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <cstdlib>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/whole_file.hpp"
#include "src/audit/record/collection.hpp"

namespace plumb::record {

std::string prepare_job_file(const std::string& folder, uint32_t job) {
  const std::string complaint = fmt::format("cannot use PLUMB_RECORD={}", printable(folder));
  for (size_t end = 0; end != std::string::npos;) {
    end = folder.find('/', end + 1);
    if (mkdir(folder.substr(0, end).c_str(), 0777) != 0 && errno != EEXIST)
      fail_with_errno(complaint);
  }
  char resolved[PATH_MAX];
  if (!realpath((folder + "/.").c_str(), resolved)) fail_with_errno(complaint);
  std::string path = fmt::format("{}/{}-{:08x}{}", resolved,
                                 std::string_view(program_invocation_short_name).substr(0, 64), job,
                                 collection_suffix);
  require_replaceable(path);
  return path;
}

}  // namespace plumb::record
