// Uses every function of the released header.
#include <gtest/gtest.h>

#include <plumb/device.hpp>
#include <vector>

#ifdef WITH_RELEASED_HEADER
// Today's header has a class of this name, so this compiles only with the kept one.
namespace plumb::v1 {
enum Request {};
}
#endif

namespace {

using plumb::v1::Combine;
using plumb::v1::Geometry;

void check_collectives(Geometry& three) {
  const int rank = three.rank();
  const std::pair<Combine, int> results[] = {
      {Combine::sum, 9}, {Combine::product, 24}, {Combine::minimum, 2}, {Combine::maximum, 4}};
  for (const auto& [how, result] : results) {
    std::vector<int64_t> integers(100, rank + 2);
    double real[] = {rank + 2.0};
    three.all_reduce(integers, how);
    three.all_reduce(real, how);
    EXPECT_EQ(integers.back(), result);
    EXPECT_EQ(real[0], result);
  }
  std::byte mine[] = {std::byte(rank)};
  std::vector<std::byte> all(3);
  three.all_gather(mine, all);
  EXPECT_EQ(all, (std::vector{std::byte{0}, std::byte{1}, std::byte{2}}));
  all.resize(4);
  EXPECT_THROW(three.all_gather(mine, all), std::exception);
  three.broadcast(mine, 2);
  EXPECT_EQ(mine[0], std::byte{2});
  three.barrier();
}

void check_messages(Geometry& three) {
  std::vector<std::byte> large(1 << 20, std::byte(three.rank()));
  if (three.rank() == 2) {
    three.send(large, 0, 7);
    three.send(large, 1, 7);
  } else if (three.rank() == 1) {
    EXPECT_THROW(three.receive(std::span(large).first(10), 2, 7), std::exception);
  } else {
    EXPECT_EQ(three.receive(large, 2, 7), large.size());
    EXPECT_EQ(large.back(), std::byte{2});
  }
  EXPECT_THROW(three.send(large, 0, -1), std::exception);
}

TEST(ReleasedApi, KeepsItsMeaning) {
  plumb::v1::Device device;
  ASSERT_EQ(device.world().size(), 3);
  EXPECT_FALSE(device.world().split(-1, 0));
  std::optional<Geometry> reversed = device.world().split(0, -device.world().rank());
  Geometry geometry = device.world().duplicate();
  geometry = std::move(reversed.value());
  EXPECT_EQ(geometry.rank(), 2 - device.world().rank());
  check_collectives(geometry);
  check_messages(geometry);
  EXPECT_THROW(device.finalize(), std::exception);

  int64_t live = 0;
  geometry.destroy([&] { live = device.live_geometries(); });
  EXPECT_EQ(live, 0);
  while (live == 0) device.progress();
  EXPECT_EQ(live, 2);
  bool has_ended = false;
  device.world().destroy([&] { has_ended = true; });
  device.finalize();
  EXPECT_TRUE(has_ended);
  EXPECT_THROW(device.progress(), std::exception);
}

}  // namespace
