#pragma once

#include "src/api/held_geometry.hpp"

namespace plumb::v1 {

struct Device::State {
  // A null lock is for a device that is not the process's.
  explicit State(Lock* shared);

  // Starts a device apart. `watch`, if given, is polled beside the transports.
  void start_apart(const Bootstrap& given, const plumb::Settings& settings,
                   std::unique_ptr<Transport> watch = nullptr);
  void adopt(OwnedGeometry made_world, OwnedGeometry made_self);
  void join(Instance& instance);
  plumb::Device& device() const;
  void run_due_callbacks() const;
  // Throws if the application still holds something.
  void refuse_if_held() const;
  // Collective over the job. Ends every request that can end.
  plumb::Task settle();
  void finalize();

  const std::shared_ptr<api::Holder> holder;
  // Of a device apart.
  std::unique_ptr<plumb::Bootstrap> own_bootstrap;
  std::unique_ptr<Instance> own_instance;
  Geometry world;
  Geometry self;
  std::function<double()> clock;
  Ledger last_ledger;
  bool has_settled = false;
};

}  // namespace plumb::v1
