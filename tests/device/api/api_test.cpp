#include <gtest/gtest.h>

#include <plumb/device.hpp>
#include <vector>

namespace plumb::v1 {
namespace {

TEST(PublicApi, CarriesAGeometryFromSplitToCallback) {
  Device device;
  const int size = device.world().size();
  EXPECT_FALSE(device.world().split(-1, 0).has_value());
  Geometry reversed = *device.world().duplicate().split(0, -device.world().rank());
  int rank = reversed.rank();
  EXPECT_EQ(rank, size - 1 - device.world().rank());

  std::vector<int> all(size);
  reversed.all_gather(std::as_bytes(std::span(&rank, 1)), std::as_writable_bytes(std::span(all)));
  EXPECT_EQ(all.back(), size - 1);
  double most[] = {rank * 0.5};
  reversed.all_reduce(most, Combine::maximum);
  EXPECT_EQ(most[0], (size - 1) * 0.5);
  int value = rank;
  const auto bytes = std::as_writable_bytes(std::span(&value, 1));
  reversed.broadcast(bytes, size - 1);
  EXPECT_EQ(value, size - 1);
  reversed.send(std::as_bytes(std::span(&rank, 1)), (rank + 1) % size, 3);
  EXPECT_EQ(reversed.receive(bytes, (rank + size - 1) % size, 3), sizeof value);
  EXPECT_EQ(value, (rank + size - 1) % size);
  reversed.barrier();
  EXPECT_ANY_THROW(reversed.broadcast(bytes, size));
  EXPECT_ANY_THROW(device.finalize());

  int calls = 0;
  reversed.destroy([&] { ++calls; });
  EXPECT_EQ(calls, 0);
  EXPECT_ANY_THROW(reversed.barrier());
  while (calls == 0) device.progress();
  EXPECT_EQ(device.live_geometries(), 2);
  device.finalize();
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace plumb::v1
