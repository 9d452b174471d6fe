#include "src/tools/record/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "device/platform/module.hpp"

namespace plumb::record {
namespace {

volatile sig_atomic_t running_group = 0;
volatile sig_atomic_t is_postponing = 0;
volatile sig_atomic_t postponed_signal = 0;

void end_by(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

void pass_on_and_end(int number) {
  if (running_group != 0) kill(-running_group, number);
  if (is_postponing != 0)
    postponed_signal = number;
  else
    end_by(number);
}

void catch_ending_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE})
    if (signal(number, pass_on_and_end) == SIG_IGN) signal(number, SIG_IGN);
}

}  // namespace

PostponedEnd::PostponedEnd() {
  is_postponing = 1;
  catch_ending_signals();
}

PostponedEnd::~PostponedEnd() {
  is_postponing = 0;
  if (postponed_signal != 0) end_by(postponed_signal);
}

Child::Child(const std::vector<std::string>& words, int output) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index)
    pointers[index] = const_cast<char*>(words[index].c_str());
  catch_ending_signals();
  signal(SIGCHLD, SIG_DFL);
  std::fflush(nullptr);
  id_ = fork();
  if (id_ < 0) fail_with_errno("cannot start " + printable(words[0]));
  // On both sides, as either may come first.
  setpgid(id_, 0);
  running_group = id_;
  if (id_ != 0) return;
  is_postponing = 0;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  signal(SIGTTOU, SIG_IGN);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  execv(pointers[0], pointers.data());
  fmt::print(stderr, "plumb: cannot run {}: {}\n", printable(words[0]), std::strerror(errno));
  _exit(127);
}

Child::~Child() {
  if (!reaped_) {
    is_ending_ = true;
    kill(-id_, SIGTERM);
    if (!wait(3)) {
      kill(-id_, SIGKILL);
      waitpid(id_, nullptr, 0);
    }
  }
  running_group = 0;
}

std::optional<std::string> Child::wait(double seconds) {
  const int64_t start = now_nanoseconds();
  int status = 0;
  for (useconds_t pause = 500; waitpid(id_, &status, WNOHANG) != id_;
       pause = std::min(2 * pause, 16000U)) {
    if (static_cast<double>(now_nanoseconds() - start) > seconds * 1e9) return std::nullopt;
    if (postponed_signal != 0 && !is_ending_) return std::nullopt;
    usleep(pause);
  }
  reaped_ = true;
  if (WIFSIGNALED(status))
    return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  return status == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::string own_program() {
  char path[PATH_MAX];
  if (!realpath("/proc/self/exe", path)) fail_with_errno("cannot find this program");
  return path;
}

std::vector<std::string> plumbrun_words(int64_t ranks) {
  return {library_folder() + "/../../bin/plumbrun", "-n", std::to_string(ranks)};
}

std::string shell_word(std::string_view word) {
  const bool plain = std::all_of(word.begin(), word.end(), [](unsigned char letter) {
    return std::isalnum(letter) || std::strchr("_-+./,:", letter);
  });
  if (plain && !word.empty()) return std::string(word);
  return "'" + replaced(word, {{"'", "'\\''"}}) + "'";
}

}  // namespace plumb::record
