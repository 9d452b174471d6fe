#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "device/geometry/creation.hpp"
#include "device/simulation/life_cycle.hpp"

namespace plumb {
namespace {

struct Wishes {
  std::vector<int> colours;
  std::vector<int> keys;

  std::vector<int> members_with(int rank) const {
    std::vector<int> members;
    for (int other = 0; other < std::ssize(colours); ++other)
      if (colours[other] == colours[rank]) members.push_back(other);
    std::stable_sort(members.begin(), members.end(),
                     [&](int a, int b) { return keys[a] < keys[b]; });
    return members;
  }
};

Task split_and_check(SimulatedRank& self, const Wishes& wishes) {
  const int rank = self.rank();
  OwnedGeometry child;
  co_await split(self.world(), wishes.colours[rank], wishes.keys[rank], Operation::nonblocking,
                 child);
  EXPECT_EQ(child != nullptr, wishes.colours[rank] >= 0);
  if (!child) co_return;
  const std::vector<int> members = wishes.members_with(rank);
  EXPECT_TRUE(child->members().processes() == RankMap(members)) << "rank " << rank;
  EXPECT_EQ(members.at(child->rank()), rank);
}

TEST(Split, RoutingAgreesWithSortingForAnyColoursAndKeys) {
  std::mt19937 random(5);
  for (const int size : {9, 16, 17, 31, 37, 100}) {
    // With a low eager limit the long lists take the rendezvous path.
    Simulation simulation(
        make_ref<Job>(1, size, 4), {.seed = random(), .jitter = 5000},
        Settings().set("PLUMB_SPLIT_GATHER_LIMIT", "8").set("PLUMB_EAGER_LIMIT", "64"));
    simulation.start();
    for (const int colours : {0, 1, 2, 7, size, INT32_MAX}) {
      for (const int64_t keys : {int64_t{1}, int64_t{3}, int64_t{1} << 32}) {
        Wishes wishes;
        for (int rank = 0; rank < size; ++rank) {
          const bool absent = colours == 0 || (keys == 3 && random() % 4 == 0);
          wishes.colours.push_back(absent ? -32766 : static_cast<int>(random() % colours));
          wishes.keys.push_back(static_cast<int>(random() % keys));
        }
        simulation.run([&](SimulatedRank& rank) { return split_and_check(rank, wishes); });
      }
    }
    Wishes reversed{std::vector<int>(size, INT32_MAX), {}};
    for (int rank = 0; rank < size; ++rank) reversed.keys.push_back(-rank);
    simulation.finalize([&](SimulatedRank& rank) { return split_and_check(rank, reversed); });
  }
}

std::map<std::string_view, PhaseCost> costs_at(int ranks) {
  struct Recorder : LifeCycleObserver {
    void running(std::string_view, uint64_t) override {}
    void ended(const PhaseCost& cost) override { costs[cost.name] = cost; }
    std::map<std::string_view, PhaseCost> costs;
  } recorder;
  simulate_life_cycle(make_ref<Job>(1, ranks, 8), {},
                      Settings().set("PLUMB_SPLIT_GATHER_LIMIT", "8"), recorder);
  return recorder.costs;
}

TEST(Split, ARanksTrafficGrowsWithTheLogarithmOfTheParent) {
  const auto small = costs_at(32);
  const auto large = costs_at(512);
  EXPECT_LT(large.at("split").bytes_sent / 512, 2 * small.at("split").bytes_sent / 32);
  EXPECT_EQ(large.at("dup").messages, 0U);
  EXPECT_EQ(large.at("free").messages, 0U);
}

TEST(LifeCycle, StartAndFinalizeTakeAFewMessagesForEachRank) {
  const auto costs = costs_at(512);
  EXPECT_LT(costs.at("init").messages, 2 * 512U);
  EXPECT_LT(costs.at("finalize").messages, 4 * 512U);
}

}  // namespace
}  // namespace plumb
