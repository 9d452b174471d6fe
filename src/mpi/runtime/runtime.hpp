#pragma once

#include "src/instance/process.hpp"
#include "src/mpi/base/library.hpp"
#include "src/mpi/runtime/chapter.hpp"

// This folder is what every chapter may use while MPI runs: the device, world and self.
namespace plumb::mpi {

class Comm;

// What exists between init and finalize. src/mpi/life starts and stops it.
struct Runtime final : Client, HandleObserver {
  explicit Runtime(Instance& joined);

  void for_each_held(const std::function<void(const Held&)>& visit) override;
  void for_each_party(const std::function<void(const Party&)>& visit) override;
  bool any_thread_may_call() const override;
  void give_way() override;
  void finish_work() override;
  void reclaim() override;
  void forget() override;
  void published(Slot& slot) override;
  void retired(Slot& slot) override;

  Instance& instance;
  const Settings& settings;
  Bootstrap* const bootstrap;
  Ref<Comm> world;
  Ref<Comm> self;
  std::vector<std::unique_ptr<Chapter>> chapters;
};

// Null outside that time. The last two are also null while the audit does not listen.
extern Runtime* current_runtime;
extern Device* current_device;
extern Events* holding_events;
extern Events* collective_events;

// What the application has said of its threads.
struct ThreadUse {
  bool any_may_call() const { return is_multiple || has_sessions; }

  // It has asked MPI_Init_thread for MPI_THREAD_MULTIPLE, so any thread may run its callbacks.
  bool is_multiple = false;
  bool has_sessions = false;
};
extern ThreadUse thread_use;

inline Runtime& runtime() {
  if (!current_runtime) [[unlikely]]
    demand_runtime();
  return *current_runtime;
}
inline Device& device() {
  if (!current_device) [[unlikely]]
    demand_runtime();
  return *current_device;
}

// Runs a task to its end, driving progress, and throws what it threw.
inline void run_blocking(Task task) { device().progress().run(std::move(task)); }

}  // namespace plumb::mpi
