#include <cstdio>

#include "device/geometry/device.hpp"
#include "tests/device/collective/sweep.hpp"

namespace plumb::test {
namespace {

// Returns how many trials ran, and counts those that copied between processes.
int run_sweep(Device& device, Geometry& world, int& direct) {
  int trials = 0;
  for (const auto& [trial, choice] :
       sweep(*world.algorithms(), {1000, 1, 0, 9001, 7}, {300, 1, 0, 2001}, 10, world.size())) {
    const Rehearsal rehearsal(trial, world.rank(), world.size());
    if (!choice.algorithm->can_serve(rehearsal.call())) continue;
    Operation operation(world, trials++ % 3 == 0 ? Operation::nonblocking : Operation::blocking);
    device.progress().run(run_collective(Team(operation), rehearsal.call(), choice));
    try {
      operation.check();
      rehearsal.verify();
    } catch (const std::exception& error) {
      throw std::runtime_error(choice.name() + ": " + error.what());
    }
    if (choice.algorithm->needs & need::cross_process_copy) ++direct;
  }
  return trials;
}

int run_job() {
  Settings settings = Settings::from_environment();
  settings.set("PLUMB_SEGMENT_BYTES", "16K").set("PLUMB_EAGER_LIMIT", "1K");
  const std::unique_ptr<Bootstrap> bootstrap = open_bootstrap(settings);
  Lock lock;
  Ledger ledger;
  Device device(settings, *bootstrap, lock, ledger);
  device.open_transports();
  OwnedGeometry world;
  OwnedGeometry self;
  device.progress().run(device.start(world, self));
  try {
    int direct = 0;
    const int trials = run_sweep(device, *world, direct);
    if (world->rank() == 0) std::printf("%d trials, %d of direct algorithms\n", trials, direct);
    if (trials == 0 || (direct == 0 && device.services().cross_process_copy))
      throw std::runtime_error("the sweep left algorithms out");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    bootstrap->abort(1);
  }
  device.progress().run(device.quiesce());
  world.reset();
  self.reset();
  device.progress().run(device.stop());
  device.close();
  return ledger.is_zero() ? 0 : 1;
}

}  // namespace
}  // namespace plumb::test

int main() { return plumb::test::run_job(); }
