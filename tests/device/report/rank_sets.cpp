#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <set>

#include "src/audit/report/rank_set.hpp"

namespace plumb::audit {
namespace {

// Joined in halves, as the tree does it.
RankSet ranks_where(int first, int end, const std::function<bool(int)>& is_member) {
  if (end - first == 1) return is_member(first) ? RankSet(first) : RankSet();
  const int middle = first + (end - first) / 2;
  RankSet set = ranks_where(first, middle, is_member);
  set.add(ranks_where(middle, end, is_member));
  return set;
}

std::set<int> members_of(const RankSet& set) {
  std::set<int> members;
  for (const RankSet::Run& run : set.runs())
    for (int64_t block = 0; block < run.repeats; ++block)
      for (int64_t offset = 0; offset < run.width; ++offset)
        members.insert(static_cast<int>(run.start_of(block) + offset));
  return members;
}

TEST(RankSet, RangesStridesAndBlocksStayShort) {
  EXPECT_EQ(ranks_where(0, 1000, [](int) { return true; }).text(), "0-999");
  EXPECT_EQ(ranks_where(0, 1000, [](int rank) { return rank != 7; }).text(), "0-6,8-999");
  EXPECT_EQ(ranks_where(0, 1000, [](int rank) { return rank % 3 == 1; }).text(), "1,4,...,997");
  EXPECT_EQ(ranks_where(0, 1000, [](int rank) { return rank % 10 != 0; }).text(),
            "1-9,11-19,...,991-999");
  EXPECT_EQ(RankSet::of({INT32_MAX, 0, 0, INT32_MAX - 1}).text(), "0,2147483646-2147483647");
}

TEST(RankSet, AScatteredSetIsBoundedAndStillCounted) {
  std::mt19937 random(1);
  int64_t members = 0;
  const RankSet set = ranks_where(0, 5000, [&](int) { return random() % 2 == 0 && ++members; });
  EXPECT_EQ(set.runs().size(), RankSet::most_runs);
  EXPECT_EQ(set.size(), members);
  EXPECT_TRUE(set.text().ends_with(" more")) << set.text();
}

TEST(RankSet, UnionAgreesWithAPlainSet) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 300; ++trial) {
    std::set<int> expected;
    RankSet set;
    for (int part = 0; part < 3; ++part) {
      std::vector<int> ranks(random() % 30);
      for (int& rank : ranks) rank = static_cast<int>(random() % 60);
      expected.insert(ranks.begin(), ranks.end());
      set.add(RankSet::of(ranks));
    }
    ASSERT_EQ(members_of(set), expected);
    ASSERT_EQ(set.size(), std::ssize(expected));
    ASSERT_TRUE(set == RankSet::of({expected.begin(), expected.end()})) << set.text();
  }
}

}  // namespace
}  // namespace plumb::audit
