#include "device/platform/home.hpp"

#include <gtest/gtest.h>
#include <sched.h>

namespace plumb::test {
namespace {

TEST(Home, LeavesTheCallerFreeToRunWhereItCouldBefore) {
  cpu_set_t before;
  ASSERT_EQ(sched_getaffinity(0, sizeof before, &before), 0);
  const int ranks = CPU_COUNT(&before) + 1;
  for (int place = 0; place < ranks; ++place) {
    Home(place, ranks).visit(0);
    cpu_set_t after;
    ASSERT_EQ(sched_getaffinity(0, sizeof after, &after), 0);
    EXPECT_TRUE(CPU_EQUAL(&before, &after));
  }
}

}  // namespace
}  // namespace plumb::test
