#include "device/bootstrap/pmix/lingering.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/syscall.h>

#include <climits>
#include <csignal>
#include <cstring>

#include "device/bootstrap/ancestry.hpp"
#include "device/platform/file_descriptor.hpp"

namespace plumb {
namespace {

// Older headers lack these, which are the same on every processor. Older kernels refuse them.
constexpr long call_pidfd_send_signal = 424;
constexpr long call_pidfd_open = 434;
constexpr long call_close_range = 436;

bool is_mpirun_or_its_daemon(pid_t process) {
  char path[PATH_MAX] = {};
  if (readlink(fmt::format("/proc/{}/exe", process).c_str(), path, sizeof path - 1) <= 0)
    return false;
  const std::string_view name = basename(path);
  return name == "orterun" || name == "orted" || name == "prte" || name == "prted";
}

}  // namespace

void kill_mpirun_if_it_lingers() {
  pid_t launcher = getppid();
  while (launcher > 0 && !is_mpirun_or_its_daemon(launcher)) launcher = parent_of(launcher);
  if (launcher <= 0) return;
  // A descriptor, unlike a process number, cannot come to mean another process.
  const FileDescriptor handle(static_cast<int>(syscall(call_pidfd_open, launcher, 0)));
  if (!handle) return;
  if (const pid_t child = fork(); child != 0) {
    // Out of the group that the launcher is about to kill.
    if (child > 0) setpgid(child, child);
    return;
  }

  // The launcher waits for this rank's pipes and sockets to close.
  dup2(handle.get(), STDIN_FILENO);
  if (syscall(call_close_range, STDIN_FILENO + 1, UINT_MAX, 0) != 0)
    for (int number = getdtablesize(); number > STDIN_FILENO; --number) close(number);
  pollfd ended{STDIN_FILENO, POLLIN, 0};
  // It takes a gentler signal for one more request to end in good order, or crashes on it.
  if (poll(&ended, 1, 5000) == 0)
    syscall(call_pidfd_send_signal, STDIN_FILENO, SIGKILL, nullptr, 0);
  _exit(0);
}

}  // namespace plumb
