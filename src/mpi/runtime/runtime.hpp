#pragma once

#include "device/geometry/device.hpp"
#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

class Comm;

// What exists between init and finalize.
struct Runtime {
  Runtime();

  Settings settings;
  Bootstrap* const bootstrap;
  Ledger ledger;
  Device device;
  Ref<Comm> world;
  Ref<Comm> self;
};

// Null outside that time.
extern Runtime* current_runtime;

[[noreturn, gnu::cold]] void reject_without_runtime();

inline Runtime& runtime() {
  if (!current_runtime) [[unlikely]]
    reject_without_runtime();
  return *current_runtime;
}
inline Device& device() { return runtime().device; }

// Runs a task to its end, driving progress, and throws what it threw.
inline void run_blocking(Task task) { device().progress().run(std::move(task)); }

// Both are collective over the job; life.hpp decides when they run.
void start_runtime();
void stop_runtime();

// Prints "plumb: rank R: message" as one line on stderr.
void say(std::string_view message);
// Says it, and ends the job with `status`. It needs no lock, and a signal handler may call it.
[[noreturn]] void abort_job(int status, std::string_view message);

}  // namespace plumb::mpi
