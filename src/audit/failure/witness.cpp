#include "src/audit/failure/witness.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <cerrno>
#include <climits>
#include <csignal>

#include "src/audit/stack/loaded_module.hpp"
#include "src/audit/stack/python.hpp"

namespace plumb::audit {
namespace {

void send_all(int socket, const void* data, size_t bytes) {
  for (const char* next = static_cast<const char*>(data); bytes > 0;) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, next, bytes, MSG_NOSIGNAL));
    if (sent <= 0) return;
    next += sent;
    bytes -= sent;
  }
}

}  // namespace

void Witness::write(testimony::Kind kind, std::string_view text, int64_t number) const {
  const testimony::Field field{kind, static_cast<uint32_t>(text.size()), number};
  send_all(socket_, &field, sizeof field);
  send_all(socket_, text.data(), text.size());
}

void Witness::write(const Frame& frame) const {
  if (frame.is_python()) {
    write(testimony::python_frame, frame.file, frame.line);
    write(testimony::function, frame.function);
  } else {
    write(testimony::frame, frame.module, static_cast<int64_t>(frame.offset));
    write(testimony::build_id, frame.build_id);
  }
}

void Witness::write(const Subject& side) const {
  write(testimony::side, side.detail);
  write(testimony::call, side.call);
  for (const Frame& frame : side.stack) write(frame);
}

void Witness::write_machine_frame(uintptr_t address) const {
  const std::optional<LoadedModule> module = LoadedModule::at(address);
  if (!module) return;
  char text[PATH_MAX];
  std::string_view path = module->path;
  if (const ssize_t length =
          path == "/proc/self/exe" ? readlink(module->path, text, sizeof text) : 0;
      length > 0)
    path = {text, static_cast<size_t>(length)};
  write(testimony::frame, path, static_cast<int64_t>(address - module->bias));
  size_t length = 0;
  for (const unsigned char byte :
       module->build_id.first(std::min<size_t>(module->build_id.size(), 64)))
    for (const int digit : {byte >> 4, byte & 15}) text[length++] = "0123456789abcdef"[digit];
  write(testimony::build_id, {text, length});
}

void Witness::write_own_stack(bool is_crash) const {
  struct Walk {
    const Witness& witness;
    bool is_in_handler;
    size_t frames = 0;
  } walk{*this, is_crash};
  const auto visit = [](_Unwind_Context* context, void* state) {
    Walk& walk = *static_cast<Walk*>(state);
    int was_interrupted = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    if (was_interrupted != 0) walk.is_in_handler = false;
    if (!walk.is_in_handler) walk.witness.write_machine_frame(address - (was_interrupted == 0));
    return ++walk.frames < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  write(testimony::side, "");
  _Unwind_Backtrace(visit, &walk);
  if (PythonStacks::runs_this_thread()) write_python_stack();
}

// The interpreter takes locks and memory, and may be what is broken. So a copy of the process asks
// it, and may hang or crash without a trace.
void Witness::write_python_stack() const {
  const auto copy = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (copy != 0) {
    if (copy > 0) TEMP_FAILURE_RETRY(waitpid(copy, nullptr, 0));
    return;
  }
  prctl(PR_SET_DUMPABLE, 0);
  for (const int number : {SIGALRM, SIGSEGV, SIGBUS, SIGABRT}) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  alarm(2);
  PythonStacks python;
  for (const Frame& frame : python.stack(python.current())) write(frame);
  // A memory checker would list its blocks if it exited.
  kill(getpid(), SIGKILL);
  _exit(1);
}

}  // namespace plumb::audit
