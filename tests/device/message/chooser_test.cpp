#include "device/core/chooser.hpp"

#include <gtest/gtest.h>

namespace plumb::test {
namespace {

// The usual way takes 1000 ns. Counts the turns of the other among 1000.
int turns_of_other(Chooser& chooser, int64_t nanoseconds, float margin = 1) {
  int turns = 0;
  for (int count = 0; count < 1000; ++count) {
    const Chooser::Turn turn = chooser.choose(margin);
    if (turn.is_worth_timing) chooser.learn(turn, 4096, turn.takes_other ? nanoseconds : 1000);
    turns += turn.takes_other ? 1 : 0;
  }
  return turns;
}

TEST(Chooser, SettlesOnTheFasterWayAndFollowsAChange) {
  Chooser chooser;
  EXPECT_GT(turns_of_other(chooser, 700), 950);
  EXPECT_LT(turns_of_other(chooser, 1500), 70);
  EXPECT_GT(turns_of_other(chooser, 700), 890);
}

TEST(Chooser, KeepsTheUsualWayWithinTheMargin) {
  Chooser chooser;
  EXPECT_LT(turns_of_other(chooser, 700, 1.5), 50);
  EXPECT_GT(turns_of_other(chooser, 600, 1.5), 890);
}

}  // namespace
}  // namespace plumb::test
