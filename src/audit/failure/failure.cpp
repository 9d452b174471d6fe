#include "src/audit/failure/failure.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstring>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "device/platform/file_descriptor.hpp"
#include "device/platform/module.hpp"
#include "src/audit/failure/crash.hpp"
#include "src/audit/failure/witness.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/stack/loaded_module.hpp"

namespace plumb::audit {
namespace {

// All that a report needs, made ready while the process is sound.
struct Preparations {
  bool is_off = false;
  // Not its forked children.
  pid_t process = 0;
  uint32_t job = 0;
  int rank = -1;
  int ranks_on_node = 1;
  int milliseconds = 0;
  char reporter[PATH_MAX] = {};
};
constinit Preparations prepared;

[[gnu::tls_model("initial-exec")]] constinit thread_local std::vector<Subject>* sides_of_error =
    nullptr;

void find_reporter() try {
  if (prepared.reporter[0] == '\0')
    std::snprintf(prepared.reporter, sizeof prepared.reporter, "%s/../../libexec/plumb-reporter",
                  library_folder().c_str());
} catch (const std::exception&) {
  prepared.is_off = true;
}

bool start_reporter(int listener, int ranks) {
  char numbers[3][16];
  std::snprintf(numbers[0], sizeof numbers[0], "%d", listener);
  std::snprintf(numbers[1], sizeof numbers[1], "%d", ranks);
  std::snprintf(numbers[2], sizeof numbers[2], "%d", prepared.milliseconds);
  char* const arguments[] = {prepared.reporter, numbers[0], numbers[1], numbers[2], nullptr};
  // Nothing that is preloaded into the job has any business there.
  char* variables[] = {nullptr, nullptr};
  for (char** entry = environ; entry && *entry; ++entry)
    if (std::string_view(*entry).starts_with("LD_LIBRARY_PATH=")) variables[0] = *entry;
  // It must live to print, even if the launcher is ending the job already.
  sigset_t blocked;
  sigfillset(&blocked);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  fcntl(listener, F_SETFD, 0);
  const int error =
      posix_spawn(&child, prepared.reporter, nullptr, &attributes, arguments, variables);
  posix_spawnattr_destroy(&attributes);
  return error == 0;
}

FileDescriptor new_socket() {
  return FileDescriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

// The first rank to take the name starts the reporter.
FileDescriptor connect_to_reporter() {
  const bool is_rank = prepared.process == getpid();
  sockaddr_un name{AF_UNIX};
  const int letters =
      std::snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "plumb-failure-%u-%d",
                    is_rank ? prepared.job : 0, is_rank ? 0 : getpid());
  const auto* address = reinterpret_cast<const sockaddr*>(&name);
  const socklen_t length = offsetof(sockaddr_un, sun_path) + 1 + letters;
  constexpr int most_tries = 50;
  for (int tries = 0; tries < most_tries; ++tries) {
    if (FileDescriptor listener = new_socket(); bind(listener.get(), address, length) == 0) {
      if (listen(listener.get(), SOMAXCONN) != 0 ||
          !start_reporter(listener.get(), is_rank ? prepared.ranks_on_node : 1))
        return {};
    } else if (errno != EADDRINUSE) {
      return {};
    }
    FileDescriptor connection = new_socket();
    if (connect(connection.get(), address, length) == 0) {
      ucred peer{0, UINT_MAX, UINT_MAX};
      socklen_t size = sizeof peer;
      getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
      return peer.uid != geteuid() ? FileDescriptor() : std::move(connection);
    }
    sleep_for(2'000'000);
  }
  return {};
}

enum class OwnStack { none, of_call, of_crash };

bool testify(std::string_view message, std::span<const Subject> sides, OwnStack own_stack) {
  find_reporter();
  if (prepared.is_off) return false;
  FileDescriptor connection = connect_to_reporter();
  if (!connection) return false;
  const Witness witness(connection.get());
  witness.write(testimony::failure, message, prepared.rank);
  if (own_stack != OwnStack::none) witness.write_own_stack(own_stack == OwnStack::of_crash);
  for (const Subject& side : sides) witness.write(side);
  witness.write(testimony::end, "");

  // A very large program's debug information takes seconds to read.
  constexpr int milliseconds_to_read = 30'000;
  pollfd answer{connection.get(), POLLIN, 0};
  char letter = 0;
  if (TEMP_FAILURE_RETRY(poll(&answer, 1, prepared.milliseconds + milliseconds_to_read)) == 1)
    recv(connection.get(), &letter, 1, 0);
  // It closes when the process ends, which the reporter waits for.
  connection.release();
  return letter == testimony::told;
}

}  // namespace

void watch_for_failures(const Identity& identity, const Settings& settings) {
  prepared.is_off = !settings.flag("PLUMB_STACKS");
  if (prepared.is_off) return;
  const Job& job = *identity.job;
  prepared.process = getpid();
  prepared.job = job.id();
  prepared.rank = identity.rank;
  prepared.ranks_on_node = static_cast<int>(job.ranks_on(job.node_of(identity.rank)).size());
  prepared.milliseconds = static_cast<int>(settings.integer("PLUMB_STACKS_MILLISECONDS"));
  find_reporter();
  catch_crashes([](std::string_view message) {
    if (prepared.process == getpid()) testify(message, {}, OwnStack::of_crash);
  });
}

void stop_watching_for_failures() {
  stop_catching_crashes();
  prepared.process = 0;
  prepared.rank = -1;
}

bool tell_failure(std::string_view message) {
  return testify(message, sides_of_error ? *sides_of_error : std::span<const Subject>(),
                 OwnStack::of_call);
}

bool tell_failure(std::string_view message, std::span<const Subject> sides) {
  return testify(message, sides, OwnStack::none);
}

void note_sides_of_error(std::vector<Subject> sides) {
  if (!sides_of_error) sides_of_error = new std::vector<Subject>(std::move(sides));
}

void note_side_of_error(std::string_view detail, const void* return_address) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(return_address) - 1;
  const std::optional<LoadedModule> module = LoadedModule::at(address);
  char path[PATH_MAX];
  if (!module || is_in_plumb(module->path) || !realpath(module->path, path)) return;
  const Frame frame{path, hexadecimal(module->build_id.data(), module->build_id.size()),
                    address - module->bias};
  note_sides_of_error({{"", "", std::string(detail), {frame}}});
}

void forget_sides_of_error() { delete std::exchange(sides_of_error, nullptr); }

}  // namespace plumb::audit
