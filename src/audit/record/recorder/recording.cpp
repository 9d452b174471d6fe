// Runs the recorder when PLUMB_RECORD is set, and writes the job's file.

#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <cstdlib>

#include "device/core/text.hpp"
#include "device/platform/whole_file.hpp"
#include "src/audit/record/recorder/recorder.hpp"
#include "src/mpi/runtime/extension.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::record {
namespace {

// Absolute, as the application may change its directory.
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

class Recording final : mpi::Extension {
  struct Parts {
    std::string path;
    Recorder recorder;
  };

  // Not in `start`, so that the leak tracker is there to pass handles on to.
  void greet() override {
    const std::string& folder = mpi::device().settings().text("PLUMB_RECORD");
    if (folder.empty()) return;
    const Identity& identity = mpi::device().bootstrap().identity();
    std::string path = identity.rank == 0 ? prepare_job_file(folder, identity.job->id()) : "";
    parts_ = std::make_unique<Parts>();
    parts_->path = std::move(path);
  }

  void report() override {
    const std::unique_ptr<Parts> parts = std::move(parts_);
    if (!parts) return;
    const Collection collection = parts->recorder.finish(mpi::device());
    if (parts->path.empty()) return;
    if (collection.omitted.count != 0)
      mpi::say(
          fmt::format("the recording is full, and leaves out {} calls", collection.omitted.count));
    try {
      replace_file(parts->path, collection.encode());
    } catch (const Error& error) {
      mpi::say(fmt::format("the recording is lost: {}", error.what()));
      mpi::device().bootstrap().set_job_status(1);
    }
  }

  std::unique_ptr<Parts> parts_;
} the_recording;

}  // namespace
}  // namespace plumb::record
