#include "src/tools/record/worker.hpp"

#include "device/bootstrap/first_cause.hpp"

namespace plumb::record {

void run_as_rank(const Settings& settings, const std::function<void(Geometry& world)>& work,
                 const std::function<void(std::string_view cause)>& complain) {
  const std::unique_ptr<Bootstrap> bootstrap = open_bootstrap(settings);
  bootstrap->set_active(true);
  Lock lock;
  Ledger ledger;
  Device device(settings, *bootstrap, lock, ledger);
  OwnedGeometry world;
  OwnedGeometry self;
  try {
    device.open_transports();
    device.progress().run(device.start(world, self));
    work(*world);
    device.progress().run(device.quiesce());
    world.reset();
    self.reset();
    device.progress().run(device.stop());
    device.close();
    if (!ledger.is_zero()) fail(Fault::internal, "the ledger still has {}", ledger.describe());
  } catch (const std::exception& error) {
    if (follows_from_peers_end(error)) wait_for_first_cause();
    complain(error.what());
    bootstrap->abort(1);
  }
  bootstrap->set_active(false);
}

}  // namespace plumb::record
