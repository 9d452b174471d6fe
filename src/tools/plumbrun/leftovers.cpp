#include "src/tools/plumbrun/leftovers.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "src/tools/plumbrun/process.hpp"

namespace plumb::launch {

void Leftovers::note_streams(int out, int error) {
  struct stat status {};
  for (const int stream : {out, error})
    if (fstat(stream, &status) == 0) streams_.emplace(status.st_dev, status.st_ino);
}

std::vector<pid_t> Leftovers::attached() const {
  const auto writes_to_job = [&](pid_t process, int stream) {
    struct stat status {};
    return stat(fmt::format("/proc/{}/fd/{}", process, stream).c_str(), &status) == 0 &&
           streams_.contains({status.st_dev, status.st_ino});
  };
  std::vector<pid_t> processes = descendants_of(getpid());
  std::erase_if(processes, [&](pid_t process) {
    return getsid(process) != getsid(0) ||
           !(writes_to_job(process, STDOUT_FILENO) || writes_to_job(process, STDERR_FILENO));
  });
  return processes;
}

}  // namespace plumb::launch
