#pragma once

#include "src/instance/process.hpp"
#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

class Comm;

// What exists between init and finalize.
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
};

// Null outside that time. The last two are also null while the audit does not listen.
inline Runtime* current_runtime = nullptr;
inline Device* current_device = nullptr;
inline Events* holding_events = nullptr;
inline Events* collective_events = nullptr;

[[noreturn, gnu::cold]] void reject_without_runtime();

inline Runtime& runtime() {
  if (!current_runtime) [[unlikely]]
    reject_without_runtime();
  return *current_runtime;
}
inline Device& device() {
  if (!current_device) [[unlikely]]
    reject_without_runtime();
  return *current_device;
}

// Runs a task to its end, driving progress, and throws what it threw.
inline void run_blocking(Task task) { device().progress().run(std::move(task)); }

// Both are collective over the job; life.hpp decides when they run. While the device's API holds
// the process's instance open, the runtime stays until that lets go too.
void start_runtime();
void stop_runtime();

}  // namespace plumb::mpi
