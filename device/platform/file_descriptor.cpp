#include "device/platform/file_descriptor.hpp"

#include <fcntl.h>

#include <cerrno>

namespace plumb {
namespace {

bool is_standard_stream(int number) { return number >= 0 && number <= STDERR_FILENO; }

}  // namespace

// Each open takes the lowest free number, so it cannot displace what another thread has just
// opened.
void reserve_standard_descriptors() {
  int number = STDIN_FILENO;
  while (is_standard_stream(number)) number = open("/", O_PATH | O_CLOEXEC);
  if (number >= 0) close(number);
}

FileDescriptor::FileDescriptor(int number) : number_(number) {
  if (!is_standard_stream(number)) return;
  number_ = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int cause = errno;
  close(number);
  reserve_standard_descriptors();
  errno = cause;
}

}  // namespace plumb
