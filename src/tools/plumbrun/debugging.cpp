#include "src/tools/plumbrun/debugging.hpp"

#include <fcntl.h>
#include <poll.h>

#include "device/platform/file_descriptor.hpp"
#include "device/platform/module.hpp"

namespace plumb::launch {

void put_under_gdb(ProcessPlan& plan, bool is_interactive) {
  // It would otherwise ask whether to fetch debug information from the network.
  std::vector<std::string> words{"gdb", "-q", "-iex", "set debuginfod enabled off"};
  if (is_interactive) {
    plan.input = STDIN_FILENO;
    plan.output = STDOUT_FILENO;
    plan.error = STDERR_FILENO;
  } else {
    words.insert(words.end(),
                 {"-batch", "-ex", "handle SIGUSR1 SIGUSR2 SIGPIPE nostop noprint", "-ex", "run",
                  "-ex", "thread apply all -s backtrace", "-ex",
                  "quit $_isvoid($_exitcode) ? 128 + $_siginfo.si_signo : $_exitcode"});
  }
  words.emplace_back("--args");
  plan.arguments[0] = plan.program;
  plan.arguments.insert(plan.arguments.begin(), words.begin(), words.end());
  plan.program = find_program("gdb", plan.environment.get("PATH"), {"/usr/bin"});
}

std::string status_of_own_ranks() {
  constexpr int milliseconds_to_answer = 20'000;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return "";
  const FileDescriptor answer(ends[0]);
  FileDescriptor tools_end(ends[1]);
  const FileDescriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  ProcessPlan plan{.program = library_folder() + "/../../bin/plumb",
                   .arguments = {"plumb", "status", std::to_string(getpid())},
                   .directory = "/",
                   .output = tools_end.get(),
                   .error = nowhere.get()};
  getrlimit(RLIMIT_NOFILE, &plan.open_files);
  // It is a descendant like the ranks, so it ends with them at the latest.
  start_process(plan);
  tools_end = {};

  std::string text;
  char bytes[4096];
  for (pollfd ready{answer.get(), POLLIN, 0}; poll(&ready, 1, milliseconds_to_answer) == 1;) {
    const ssize_t length = read(answer.get(), bytes, sizeof bytes);
    if (length <= 0) break;
    text.append(bytes, length);
  }
  return text;
}

}  // namespace plumb::launch
