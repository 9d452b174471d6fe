#include "device/platform/placement.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include "device/platform/preferred_processor.hpp"

namespace plumb::test {
namespace {

ProcessorShare on(std::initializer_list<int> processors, CpuQuota quota = {}) {
  ProcessorShare share{.quota = quota};
  for (const int one : processors) share.allowed.set(one);
  return share;
}
bool shared(std::initializer_list<ProcessorShare> shares) { return cores_are_shared(shares); }

TEST(Placement, RanksShareCoresOnlyIfTheyCannotEachHaveOne) {
  EXPECT_FALSE(shared({on({0, 1}), on({0, 1})}));
  EXPECT_FALSE(shared({on({0, 1}), on({0})}));
  EXPECT_FALSE(shared({on({2000}), on({2001})}));
  EXPECT_TRUE(shared({on({0, 1}), on({0, 1}), on({0, 1})}));
  EXPECT_TRUE(shared({on({3}), on({3}), on({0, 1, 2, 3})}));
}

TEST(Placement, AQuotaCountsForTheRanksThatAreUnderIt) {
  EXPECT_TRUE(shared({on({0, 1}, {1, 7}), on({0, 1}, {1, 7})}));
  EXPECT_FALSE(shared({on({0, 1}, {1, 7}), on({0, 1}, {1, 8})}));
  EXPECT_FALSE(shared({on({0, 1}, {2, 7}), on({0, 1}, {2, 7})}));
}

// The kernel may move a thread at any moment, so not every visit need end in an arrival.
TEST(PreferredProcessor, GetsTheCallerAndLeavesItFree) {
  const Processors allowed = allowed_processors();
  const int count = static_cast<int>(allowed.size());
  if (count == 1) GTEST_SKIP() << "there is no other processor to come from";
  for (int place = 0; place < std::min(count, 4); ++place) {
    int arrivals = 0;
    for (int visit = 0; visit < 20; ++visit) {
      ASSERT_TRUE(bind_to_processors({allowed[(place + 1) % count]}) &&
                  bind_to_processors(allowed));
      PreferredProcessor(place, count + 1).move_when_due(0);
      arrivals += sched_getcpu() == allowed[place] ? 1 : 0;
      EXPECT_EQ(allowed_processors(), allowed);
    }
    EXPECT_GE(arrivals, 10) << place;
  }
}

}  // namespace
}  // namespace plumb::test
