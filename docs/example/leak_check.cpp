// Creates geometries, destroys them with operations in flight, and checks the ledger.
#include <cstdio>
#include <plumb/device.hpp>
#include <vector>

using namespace plumb::v1;

int main() {
  Device device;
  Geometry& world = device.world();
  const Ledger before = device.ledger();

  std::vector<int> sums(100, 1);
  int callbacks = 0;
  for (int& sum : sums) {
    Geometry geometry = world.split(0, -world.rank()).value();
    geometry.start(Call::all_reduce(Input::of(sum), Output::of(sum), Combine::sum))
        .then([&](const Status&) { ++callbacks; });
    // This returns at once. Its callback runs when the allreduce has ended.
    geometry.destroy([&] { ++callbacks; });
  }
  while (callbacks < 200) device.progress();

  const bool is_clean = device.ledger() == before;
  if (world.rank() == 0)
    std::printf("100 sums of %d, and %s left behind\n", sums.back(),
                is_clean ? "nothing" : "something");
  device.finalize();
  return is_clean && device.ledger() == Ledger() ? 0 : 1;
}
