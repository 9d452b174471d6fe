// Programs that use only the device. A process joins its job once, so test_launched.py starts a job
// for each. It looks for the lines that have a comment.
#include "tests/api/local/trial.hpp"

namespace plumb::v1::test {
namespace {

TEST(Launched, Collectives) {
  Device device;
  Geometry geometry = device.world().duplicate();
  EXPECT_EQ(geometry.member((geometry.rank() + 1) % geometry.size()).transport, "shm");
  for (const auto& [count, spacing] : {std::pair(2, Spacing::whole), {30, Spacing::strided}})
    for (const Trial::Kind& kind : Trial::kinds(count, spacing)) {
      Trial trial(geometry, kind);
      for (const Form form : all_forms) {
        trial.refill();
        perform(geometry, form, trial.call());
        EXPECT_TRUE(trial.is_right());
      }
    }
  geometry = geometry.start_split(0, 0).take().value();
  geometry.start(Call::barrier()).then([](const Status&) {});
  geometry.destroy();
  device.finalize();
  EXPECT_EQ(device.ledger(), Ledger());
}

// Between processes, these go by cross-process copy.
TEST(Launched, LargeData) {
  Device device;
  Geometry& world = device.world();
  for (const Trial::Kind& kind : Trial::kinds(20000, Spacing::whole)) {
    Trial trial(world, kind);
    for (const Form form : {Form::blocking, Form::nonblocking}) {
      trial.refill();
      perform(world, form, trial.call());
      EXPECT_TRUE(trial.is_right());
    }
  }
  const int peer = 1 - world.rank();
  const std::vector<char> mine(1 << 20, static_cast<char>(world.rank()));
  for (const Form form : all_forms) {
    std::vector<char> theirs(mine.size(), 9);
    perform(world, form, Transfer::exchange(mine, peer, 0, theirs, peer, 0));
    EXPECT_EQ(theirs, std::vector<char>(mine.size(), static_cast<char>(peer)));
  }
  device.finalize();
}

TEST(Launched, SplitsByHardware) {
  Device device;
  EXPECT_EQ(device.world().split_by(Level::node).value().size(), device.world().size());
  for (const Level level : {Level::package, Level::l3_cache, Level::hardware_thread}) {
    const std::optional<Geometry> now = device.world().split_by(level);
    const std::optional<Geometry> later = device.world().start_split_by(level).take();
    EXPECT_EQ(now ? now->size() : 0, later ? later->size() : 0);
  }
  device.finalize();
}

TEST(Launched, Leaks) {
  Device device;
  Geometry& world = device.world();
  Geometry named = world.duplicate();  // leaks a named geometry
  named.set_name("rows");
  Creation creation = world.start_split(0, 0);  // leaks a geometry that is made later
  std::optional<Geometry> later = creation.take();
  Request request;
  if (world.rank() == 1) request = world.start(Transfer::receive({}, 0, 1));  // leaks a request
  if (world.rank() == 1) world.run(Transfer::send({}, 0, 2));
  world.start_duplicate().take();
  EXPECT_REFUSED("2 geometries have not been destroyed", device.finalize());
  named.destroy();
  later.reset();
  if (world.rank() == 1) {
    request.cancel();
    request.wait();
  }
  device.finalize();
}

TEST(Launched, Mismatch) {
  Device device;
  Geometry geometry = device.world().duplicate();
  geometry.set_name("rows");
  double values[2] = {};
  if (geometry.rank() == 1)
    geometry.run(Call::all_reduce(values, values, Combine::maximum));  // takes the maximum
  else
    geometry.run(Call::all_reduce(values, values, Combine::sum));  // takes the sum
}

TEST(Launched, SkippedCollective) {
  Device device;
  if (device.world().rank() == 1) device.world().barrier();  // is alone in a barrier
  device.finalize();
}

TEST(Launched, Deadlock) {
  Device device;
  Geometry& world = device.world();
  if (world.rank() == 0) world.run(Transfer::receive({}, 1, 42));           // receives in vain
  if (world.rank() == 1) world.start(Transfer::receive({}, 0, 43)).wait();  // waits in vain
  if (world.rank() == 2) world.run(Call::barrier());  // enters a barrier in vain
  const auto task = [&]() -> Task { co_await world.start(Transfer::probe(0, 44)); };
  device.run(task());  // awaits in vain
}

TEST(Launched, Abort) {
  Device device;
  if (device.world().rank() == 1) device.abort(7, "the input is bad");
  device.world().barrier();
}

}  // namespace
}  // namespace plumb::v1::test
