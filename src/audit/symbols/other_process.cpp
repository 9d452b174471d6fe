// Unwinds a thread of another process, which needs nothing of that process: no signal reaches it,
// and the kernel resumes its sleeps.

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "src/audit/report/frame.hpp"
#include "src/audit/symbols/files.hpp"

namespace plumb::audit {
namespace {

// Holds a thread still for as long as it lives.
class StoppedThread {
 public:
  explicit StoppedThread(int thread) : thread_(thread) {
    if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) != 0 ||
        ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr) != 0) {
      error = errno;
      return;
    }
    // One that waits for a disk or a file server stops only when that has answered.
    constexpr int most_naps = 4000;
    constexpr useconds_t nap = 500;
    int status = 0;
    for (int naps = 0; waitpid(thread, &status, __WALL | WNOHANG) != thread; ++naps) {
      if (naps == most_naps) {
        error = ETIMEDOUT;
        return;
      }
      usleep(nap);
    }
    if (!WIFSTOPPED(status)) error = ESRCH;
    if (WIFSTOPPED(status) && status >> 16 == 0) signal_on_its_way_ = WSTOPSIG(status);
  }
  StoppedThread(const StoppedThread&) = delete;
  StoppedThread& operator=(const StoppedThread&) = delete;
  ~StoppedThread() {
    if (error == 0) ptrace(PTRACE_DETACH, thread_, nullptr, signal_on_its_way_);
  }

  int error = 0;

 private:
  int thread_;
  long signal_on_its_way_ = 0;
};

int add_frame(Dwfl_Frame* state, void* into) {
  Stack& stack = *static_cast<Stack*>(into);
  Dwarf_Addr address = 0;
  bool is_exact = false;
  if (!dwfl_frame_pc(state, &address, &is_exact)) return DWARF_CB_ABORT;
  if (!is_exact) --address;
  Dwfl_Module* module = dwfl_addrmodule(dwfl_thread_dwfl(dwfl_frame_thread(state)), address);
  Dwarf_Addr bias = 0;
  if (!module) return DWARF_CB_ABORT;
  const char* path =
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  // The kernel's own code, such as the clock's, has no file.
  if (path[0] == '/' && dwfl_module_getelf(module, &bias))
    stack.push_back({path, build_id_of(module), address - bias});
  return stack.size() < most_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int plumb_read_stack(int process, int thread,
                                                               Stack& stack) {
  static const Dwfl_Callbacks callbacks{.find_elf = dwfl_linux_proc_find_elf,
                                        .find_debuginfo = find_debug_file};
  const DwflSession session(dwfl_begin(&callbacks), &dwfl_end);
  if (const int error = dwfl_linux_proc_report(session.get(), process); error != 0)
    return error > 0 ? error : EIO;
  dwfl_report_end(session.get(), nullptr, nullptr);
  const StoppedThread stopped(thread);
  if (stopped.error != 0) return stopped.error;
  if (dwfl_linux_proc_attach(session.get(), process, true) != 0) return EIO;
  dwfl_getthread_frames(session.get(), thread, add_frame, &stack);
  return 0;
}

}  // namespace plumb::audit
