#pragma once

#include <pthread.h>

#include <algorithm>
#include <optional>

#include "src/api/errors.hpp"
#include "src/api/internals.hpp"
#include "src/events/application_call.hpp"
#include "src/events/waiting.hpp"
#include "src/instance/instance.hpp"

namespace plumb::api {

// All that the application holds of a device through one Device, or through one borrowed
// communicator. Its geometries and requests share it, and so may outlive the device.
class Holder final : public Client, public std::enable_shared_from_this<Holder> {
 public:
  // A null lock gives it one of its own.
  explicit Holder(Lock* shared) : lock(shared ? *shared : own_lock_) {}
  ~Holder();

  void attach(Instance& to, bool holds_open);
  // For a rank of a simulation, which runs in one thread and cannot block.
  void simulate(Device& simulated) { device = &simulated, is_simulated = true; }

  Progress& progress() const { return device->progress(); }
  // The same, for a call that will wait.
  Progress& waiting() const {
    if (is_simulated) [[unlikely]]
      fail(Fault::invalid_argument,
           "a simulated rank cannot block; start the operation and await it");
    return progress();
  }

  // One round of progress, for a call that the application may spin on. True if anything moved.
  bool poll();

  // Runs a function of the application's without the lock.
  void call_back(const std::function<void()>& callback);
  // Whether this thread is inside one.
  bool is_in_callback() const { return std::ranges::count(calling_back_, pthread_self()) != 0; }
  // For a mistake that no call is there to throw. The first is kept for `throw_deferred`.
  void defer(const v1::Error& error);
  void throw_deferred();

  // For the hang report: all that is pending.
  void describe(Awaited& awaited) const;

  void for_each_held(const std::function<void(const Held&)>& visit) override;
  void for_each_party(const std::function<void(const Party&)>& visit) override;
  bool any_thread_may_call() const override { return true; }
  void finish_work() override;
  void reclaim() override;
  void forget() override;

  Lock& lock;
  // Null once it has been finalized.
  Device* device = nullptr;
  Instance* instance = nullptr;
  Events* holding_events = nullptr;
  Events* collective_events = nullptr;
  bool is_simulated = false;
  // There is a Device, whose calls throw what has been deferred.
  bool has_device_object = false;

  List<HeldGeometry, Holder> geometries;
  // Those that are pending or prepared.
  List<Pending, Holder> requests;
  int64_t live_geometries = 0;

 private:
  Lock own_lock_;
  std::vector<pthread_t> calling_back_;
  std::optional<v1::Error> deferred_;
  int simulated_polls_ = 0;
};

// Holds the lock for a destructor, which may run while the library holds it already.
class Releasing {
 public:
  explicit Releasing(std::shared_ptr<Holder> holder)
      : holder_(std::move(holder)), locks_(!holder_->lock.is_held_here()) {
    if (locks_) holder_->lock.lock();
  }
  ~Releasing() {
    if (locks_) holder_->lock.unlock();
  }

 private:
  std::shared_ptr<Holder> holder_;
  bool locks_;
};

// One call to the API, for as long as it lasts. It holds the lock.
class Entry : public ApplicationCall {
 public:
  Entry(Lock& lock, const char* call, void* return_address)
      : ApplicationCall(call, return_address), lock_(lock) {
    if (!lock_.try_lock()) [[unlikely]]
      wait_for_lock();
  }
  ~Entry() { lock_.unlock(); }

 private:
  [[gnu::cold, gnu::noinline]] void wait_for_lock();
  Lock& lock_;
};

[[noreturn, gnu::cold, gnu::noinline]] void throw_from(const Lock& lock, const Error& error,
                                                       const char* call);

// Where the application called. It must be written in the exported function itself.
struct From {
  const char* call;
  void* caller;
};
#define PLUMB_FROM(call) (plumb::api::From{call, __builtin_return_address(0)})

template <class Body>
[[gnu::always_inline]] inline decltype(auto) enter(Lock& lock, From from, Body body) {
  try {
    const Entry entry(lock, from.call, from.caller);
    return body();
  } catch (const Error& error) {
    throw_from(lock, error, from.call);
  }
}

}  // namespace plumb::api
