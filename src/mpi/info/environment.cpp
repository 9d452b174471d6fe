// MPI_INFO_ENV: how this process was started.
#include <fcntl.h>
#include <sys/utsname.h>

#include <algorithm>

#include "device/platform/file_descriptor.hpp"
#include "src/mpi/info/api.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

// Each word ends with a null character. Only as much as two values can hold.
std::string own_command_line() {
  char words[4096];
  const FileDescriptor file(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC));
  const ssize_t bytes = file ? read(file.get(), words, sizeof words) : 0;
  return {words, static_cast<size_t>(std::max<ssize_t>(bytes, 0))};
}

void describe_environment(Info& info, std::string command_line) {
  const auto set = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) info.set(key, value.substr(0, own_value_limit - 1));
  };
  if (command_line.ends_with('\0')) command_line.pop_back();
  const size_t command_end = command_line.find('\0');
  std::replace(command_line.begin(), command_line.end(), '\0', ' ');
  set("command", command_line.substr(0, command_end));
  if (command_end != std::string::npos) set("argv", command_line.substr(command_end + 1));
  if (current_runtime) {
    const std::string size = std::to_string(device().directory().own_job().size());
    set("maxprocs", size);
    set("soft", size);
  }
  if (utsname system{}; uname(&system) == 0) {
    set("host", system.nodename);
    set("arch", system.machine);
  }
  if (char directory[4096]; getcwd(directory, sizeof directory)) set("wdir", directory);
}

[[maybe_unused]] const bool environment_is_bound =
    (library().handles.bind(MPI_INFO_ENV.slot(), make_ref<Info>()), true);

}  // namespace

void describe_own_environment() {
  describe_environment(resolve<Info>(MPI_INFO_ENV, "info"), own_command_line());
}

void api::Info_create_env(int argc, char** argv, InfoHandle& info) {
  if (argc < 0) raise(MPI_ERR_ARG, "argc is {}, which is negative", argc);
  std::string command_line;
  for (int index = 0; argv && index < argc && argv[index]; ++index)
    command_line.append(argv[index]).push_back('\0');
  const Ref<Info> described = resolve<Info>(MPI_INFO_ENV, "info").clone();
  if (!command_line.empty()) described->erase("argv");
  describe_environment(*described, command_line.empty() ? own_command_line() : command_line);
  info = publish(described);
}

}  // namespace plumb::mpi
