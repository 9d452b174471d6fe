#include "src/audit/failure/crash.hpp"

#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdio>

#include "src/events/application_call.hpp"

namespace plumb::audit {
namespace {

struct Crash {
  int number;
  const char* text;
};
constexpr Crash crashes[] = {{SIGSEGV, "segmentation fault (SIGSEGV)"},
                             {SIGBUS, "bus error (SIGBUS)"},
                             {SIGFPE, "arithmetic exception (SIGFPE)"},
                             {SIGILL, "illegal instruction (SIGILL)"},
                             {SIGABRT, "aborted (SIGABRT)"}};

void (*tell_of_crash)(std::string_view) = nullptr;
// For the thread that started MPI, whose own stack may be what has overflowed.
alignas(64) constinit std::byte spare_stack[128 << 10] = {};

void on_crash(int number, siginfo_t* info, void* context);

bool is_ours(int number) {
  struct sigaction now {};
  return sigaction(number, nullptr, &now) == 0 && now.sa_sigaction == on_crash;
}

void on_crash(int number, siginfo_t* info, void* /*context*/) {
  // The application's handler passes on what it does not want, and may have no details to give.
  const bool is_fault = is_ours(number) && info && info->si_code > 0;
  char message[256];
  int length = 0;
  const auto add = [&](const char* format, auto argument) {
    length += std::snprintf(message + length, sizeof message - length, format, argument);
  };
  for (const Crash& crash : crashes)
    if (crash.number == number) add("%s", crash.text);
  if (is_fault && (number == SIGSEGV || number == SIGBUS))
    add(" at address 0x%zx", reinterpret_cast<size_t>(info->si_addr));
  if (const ApplicationCall* call = ApplicationCall::current()) add(", inside %.100s", call->name);
  tell_of_crash(message);

  std::signal(number, SIG_DFL);
  // A fault happens again on return, so that a core file has its true place and address.
  if (!is_fault || info->si_code == SI_KERNEL) std::raise(number);
}

}  // namespace

void catch_crashes(void (*tell)(std::string_view message)) {
  tell_of_crash = tell;
  if (stack_t now{}; sigaltstack(nullptr, &now) == 0 && (now.ss_flags & SS_DISABLE) != 0) {
    const stack_t spare{.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
    sigaltstack(&spare, nullptr);
  }
  struct sigaction ours {};
  ours.sa_sigaction = on_crash;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const Crash& crash : crashes)
    if (struct sigaction now{};
        sigaction(crash.number, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
      sigaction(crash.number, &ours, nullptr);
}

void stop_catching_crashes() {
  for (const Crash& crash : crashes)
    if (is_ours(crash.number)) std::signal(crash.number, SIG_DFL);
  if (stack_t now{}; sigaltstack(nullptr, &now) == 0 && now.ss_sp == spare_stack) {
    const stack_t none{.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
  }
}

}  // namespace plumb::audit
