#include "device/bootstrap/ancestry.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdio>
#include <cstring>

#include "device/platform/file_descriptor.hpp"

namespace plumb {

pid_t parent_of(pid_t process) {
  const FileDescriptor file(
      open(fmt::format("/proc/{}/stat", process).c_str(), O_RDONLY | O_CLOEXEC));
  char text[256] = {};
  if (!file || read(file.get(), text, sizeof text - 1) <= 0) return 0;
  // The line is "pid (name) state parent ...", and the name may hold anything.
  const char* name_end = std::strrchr(text, ')');
  pid_t parent = 0;
  return name_end && std::sscanf(name_end, ") %*c %d", &parent) == 1 ? parent : 0;
}

}  // namespace plumb
