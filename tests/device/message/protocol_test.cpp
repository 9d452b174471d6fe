#include <gtest/gtest.h>

#include "device/connection/credit.hpp"
#include "device/message/choose_protocol.hpp"

namespace plumb::test {
namespace {

TEST(ChooseProtocol, FollowsThisTable) {
  using namespace protocol;
  // bytes, contiguous, synchronous, credit, eager limit, may push, push limit, invited, readable,
  // shared cores, quick kernel
  const std::pair<SendFacts, Kind> rows[] = {
      {{0, true, false, true, 0, true, 0, 0, true, false, true}, eager},
      {{100, false, false, true, 100, true, 800, 0, true, false, true}, eager},
      {{100, true, false, false, 100, true, 800, 0, true, false, true}, starved_offer},
      {{68, true, true, true, 100, true, 800, 0, true, false, true}, filled_offer},
      {{69, true, true, true, 100, true, 800, 0, true, false, true}, offer},
      {{8, true, true, false, 100, true, 800, 0, true, false, true}, offer},
      {{101, true, false, true, 100, true, 800, 0, true, false, true}, readable_offer},
      {{101, true, false, true, 100, true, 800, 101, true, false, true}, pushed},
      {{800, true, false, true, 100, true, 800, 0, true, true, true}, pushed},
      {{800, true, false, true, 100, true, 800, 0, true, false, false}, pushed},
      {{800, false, false, true, 100, true, 800, 0, true, false, true}, pushed},
      {{800, true, false, true, 100, true, 800, 0, false, false, true}, pushed},
      {{801, true, false, true, 100, true, 800, 0, true, true, false}, readable_offer},
      {{801, true, false, true, 100, true, 800, 900, true, false, true}, pushed},
      {{801, false, false, true, 100, true, 800, 0, true, false, true}, offer},
      {{500, true, false, true, 100, false, 800, 900, false, false, true}, offer},
      {{500, true, true, true, 100, true, 800, 900, true, true, true}, readable_offer},
      {{500, true, false, false, 100, true, 800, 900, true, true, true}, readable_offer},
  };
  for (const auto& row : rows) EXPECT_EQ(choose_protocol(row.first), row.second) << &row - rows;
}

TEST(Credit, ComesBackAQuarterOfAWindowAtATime) {
  Credit credit(1000);
  credit.spend(999);
  EXPECT_TRUE(credit.is_available());
  credit.spend(200);
  EXPECT_FALSE(credit.is_available());
  EXPECT_FALSE(credit.owe(249));
  EXPECT_TRUE(credit.owe(1));
  credit.refund(credit.settle());
  EXPECT_TRUE(credit.is_available());
}

TEST(Credit, IsLentOnlyWhileNothingIsReceivedAndIsPaidOffFirst) {
  Credit credit(1000);
  EXPECT_EQ(credit.lend(), 0);
  EXPECT_EQ(credit.lend(), 1000);
  EXPECT_FALSE(credit.owe(600));
  EXPECT_EQ(credit.on_loan(), 400);
  EXPECT_EQ(credit.lend(), 0);
  EXPECT_TRUE(credit.owe(650));
  EXPECT_EQ(credit.settle(), 250);
}

}  // namespace
}  // namespace plumb::test
