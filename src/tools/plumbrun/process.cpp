#include "src/tools/plumbrun/process.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>

#include "device/bootstrap/ancestry.hpp"
#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb::launch {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

void prepare_child(const ProcessPlan& plan, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  dup2(plan.input >= 0 ? plan.input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(plan.output, STDOUT_FILENO);
  dup2(plan.error, STDERR_FILENO);
  if (plan.kept >= 0) fcntl(plan.kept, F_SETFD, 0);
  if (chdir(plan.directory.c_str()) != 0)
    fail_with_errno("cannot enter " + printable(plan.directory));
  // Binding only speeds a rank up, so a refusal is no reason to stop.
  if (!plan.processors.empty()) bind_to_processors(plan.processors);
  setrlimit(RLIMIT_NOFILE, &plan.open_files);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace

std::string find_program(const std::string& name, std::string_view path,
                         const std::vector<std::string>& folders) {
  std::vector<std::string> candidates;
  if (name.find('/') == std::string::npos) {
    if (path.empty()) path = "/usr/bin:/bin";
    for (size_t start = 0, end = 0; start < path.size(); start = end + 1) {
      end = std::min(path.find(':', start), path.size());
      const std::string entry = fmt::format("{}/{}", path.substr(start, end - start), name);
      candidates.push_back(path[start] == '/' ? entry : folders.front() + "/" + entry);
    }
  }
  for (const std::string& folder : folders)
    candidates.push_back(name.starts_with('/') ? name : fmt::format("{}/{}", folder, name));

  bool exists = false;
  for (const std::string& candidate : candidates) {
    struct stat status {};
    if (name.empty() || stat(candidate.c_str(), &status) != 0) continue;
    if (S_ISREG(status.st_mode) && access(candidate.c_str(), X_OK) == 0) return candidate;
    exists = true;
  }
  throw CannotRun{fmt::format("cannot run '{}': {}", printable(name),
                              exists ? "it is not an executable file" : "no such program"),
                  exists ? 126 : 127};
}

ProcessPlan plan_process(const SpawnCommand& command, Environment environment,
                         const std::string& folder) {
  if (command.arguments.empty()) fail(Fault::invalid_argument, "no program was named");
  ProcessPlan plan{
      .arguments = command.arguments, .environment = std::move(environment), .directory = folder};
  getrlimit(RLIMIT_NOFILE, &plan.open_files);
  plan.environment.assign(command.environment);
  put_plumb_in_front(plan.environment);
  if (!command.directory.empty()) {
    plan.directory = (command.directory[0] == '/' ? "" : folder + "/") + command.directory;
    if (access((plan.directory + "/.").c_str(), X_OK) != 0)
      fail_with_errno("cannot enter " + printable(command.directory));
    plan.environment.set("PWD", plan.directory);
  }
  plan.program =
      find_program(plan.arguments[0], plan.environment.get("PATH"), {plan.directory, folder});
  // A program may look for its own files through its first argument.
  if (plan.directory != folder && plan.program.starts_with(folder))
    plan.arguments[0] = plan.program;
  return plan;
}

std::string working_folder() {
  char folder[PATH_MAX];
  if (!getcwd(folder, sizeof folder)) fail_with_errno("cannot read the working directory");
  return folder;
}

void become(const std::string& program, const std::vector<std::string>& arguments,
            const Environment& environment) {
  // Unlike execve, this hands a script with no "#!" line to the shell.
  execvpe(program.c_str(), pointers_to(arguments).data(),
          pointers_to(environment.assignments()).data());
  fail_with_errno("cannot run " + printable(program));
}

pid_t start_process(const ProcessPlan& plan) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail_with_errno("cannot start a process");
  if (child > 0) return child;
  try {
    prepare_child(plan, parent);
    become(plan.program, plan.arguments, plan.environment);
  } catch (const std::exception& error) {
    fmt::print(stderr, "plumbrun: {}\n", error.what());
  }
  _exit(126);
}

std::vector<pid_t> descendants_of(pid_t ancestor) {
  std::vector<std::pair<pid_t, pid_t>> parent_and_child;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir("/proc"), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr)
    if (const pid_t process = std::atoi(entry->d_name); process > 0)
      parent_and_child.emplace_back(parent_of(process), process);

  std::vector<pid_t> family{ancestor};
  for (size_t next = 0; next < family.size(); ++next)
    for (const auto& [parent, child] : parent_and_child)
      if (parent == family[next] && child != ancestor) family.push_back(child);
  family.erase(family.begin());
  return family;
}

void kill_and_reap_descendants() {
  // One round is not enough: a process may fork between the listing and its death.
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    bool killed = false;
    for (const pid_t process : descendants_of(getpid())) killed |= kill(process, SIGKILL) == 0;
    if (!killed) return;
    usleep(1000);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

std::string describe_end(int wait_status) {
  if (!WIFSIGNALED(wait_status))
    return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(wait_status),
                     strsignal(WTERMSIG(wait_status)));
}

int status_of_end(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace plumb::launch
