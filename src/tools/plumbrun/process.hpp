#pragma once

#include <sys/resource.h>

#include <string>
#include <vector>

#include "device/bootstrap/bootstrap.hpp"
#include "device/platform/topology.hpp"
#include "src/tools/plumbrun/environment.hpp"

namespace plumb::launch {

// As a shell would give for a command that cannot be found or run.
struct CannotRun {
  std::string reason;
  int status;
};

// The absolute path of a program. A bare name is looked for on `path`; then, like any relative
// name, in each of `folders`. Throws CannotRun.
std::string find_program(const std::string& name, std::string_view path,
                         const std::vector<std::string>& folders);

struct ProcessPlan {
  std::string program;
  std::vector<std::string> arguments;
  Environment environment;
  std::string directory;
  Processors processors;
  // -1 reads nothing.
  int input = -1;
  int output = 1;
  int error = 2;
  // One more descriptor to leave open, or -1.
  int kept = -1;
  rlimit open_files{};
};

// For a command whose relative names start at `folder`, with Plumb's libraries in front. Throws
// CannotRun or Error.
ProcessPlan plan_process(const SpawnCommand& command, Environment environment,
                         const std::string& folder);
std::string working_folder();

// The process is killed when the caller dies.
pid_t start_process(const ProcessPlan& plan);
// Returns only by throwing.
[[noreturn]] void become(const std::string& program, const std::vector<std::string>& arguments,
                         const Environment& environment);

// The caller must be a subreaper, so that orphans stay among its descendants.
std::vector<pid_t> descendants_of(pid_t ancestor);
void kill_and_reap_descendants();

// "was killed by signal 9 (Killed)" or "exited with status 3", and the status a shell would give.
std::string describe_end(int wait_status);
int status_of_end(int wait_status);

}  // namespace plumb::launch
