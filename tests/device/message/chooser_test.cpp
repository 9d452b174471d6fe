#include "device/core/chooser.hpp"

#include <gtest/gtest.h>

namespace plumb::test {
namespace {

// How many of 4000 turns each way gets, if it takes so long. The last has a handicap.
std::array<int, 3> turns_of(Chooser<3>& chooser, std::array<int64_t, 3> nanoseconds,
                            float handicap = 1) {
  std::array<int, 3> turns{};
  for (int count = 0; count < 4000; ++count) {
    const auto turn = chooser.choose();
    if (turn.is_worth_timing)
      chooser.learn(turn, 4096, nanoseconds[turn.method], turn.method == 2 ? handicap : 1);
    ++turns[turn.method];
  }
  return turns;
}

TEST(Chooser, SettlesOnTheFastestWayAndFollowsAChange) {
  Chooser<3> chooser;
  EXPECT_GT(turns_of(chooser, {1000, 700, 900})[1], 3950);
  EXPECT_GT(turns_of(chooser, {1000, 1500, 900})[2], 3900);
  EXPECT_GT(turns_of(chooser, {500, 1500, 900})[0], 2900);
}

TEST(Chooser, KeepsAWayWithinTheOthersHandicap) {
  Chooser<3> chooser;
  EXPECT_LT(turns_of(chooser, {1000, 2000, 700}, 1.5)[2], 30);
  EXPECT_GT(turns_of(chooser, {1000, 2000, 600}, 1.5)[2], 2900);
}

}  // namespace
}  // namespace plumb::test
