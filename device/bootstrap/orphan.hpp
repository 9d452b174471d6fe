#pragma once

#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace plumb {

// For a rank whose launcher has gone. No one is left to end the job, or to read its output. It
// takes no lock, so any thread may call it.
[[noreturn]] inline void end_orphaned_rank(int rank) {
  char line[80];
  const int length =
      std::snprintf(line, sizeof line, "plumb: rank %d: the launcher has gone; ending\n", rank);
  // In case nothing takes the line.
  std::signal(SIGALRM, SIG_DFL);
  alarm(2);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line, length);
  _exit(1);
}

}  // namespace plumb
