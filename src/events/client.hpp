#pragma once

#include <functional>

#include "src/events/events.hpp"

namespace plumb {

// An interface through which the application uses a device: MPI, or the device's own API. Each
// function is called under the lock, and each step of finalize on every rank.
class Client {
 public:
  // Something that the application has yet to free.
  struct Held {
    HeldKind kind;
    uint32_t sites;
    std::string_view name;
    size_t bytes = 0;
  };
  virtual void for_each_held(const std::function<void(const Held&)>& visit) = 0;
  // Each communicator or geometry that the application may use.
  virtual void for_each_party(const std::function<void(const Party&)>& visit) = 0;
  // Whether one thread may call while another waits.
  virtual bool any_thread_may_call() const = 0;

  // This rank has yet to wait for any other: let go of what they may be waiting for.
  virtual void give_way() {}
  // Finish pending work, such as buffered sends. May wait and communicate.
  virtual void finish_work() {}
  // No rank touches another's memory any more. Let go of everything that refers to the device.
  virtual void reclaim() = 0;
  // The device is about to be destroyed.
  virtual void forget() = 0;

 protected:
  ~Client() = default;
};

using Clients = std::vector<Client*>;

}  // namespace plumb
