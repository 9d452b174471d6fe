#include "device/progress/sleepers.hpp"

#include <gtest/gtest.h>

#include <future>

namespace plumb {
namespace {

TEST(Sleepers, AWaitInsideACallbackDoesNotRelyOnItsOwnThreadsWatch) {
  Sleepers sleepers;
  Doorbell doorbell{};
  const auto may_another_thread_park = [&] {
    return std::async(std::launch::async, [&] { return sleepers.is_another_thread_on_watch(); })
        .get();
  };
  sleepers.take_watch();
  EXPECT_FALSE(sleepers.is_another_thread_on_watch());
  EXPECT_TRUE(may_another_thread_park());

  sleepers.take_watch();
  sleepers.leave(true, doorbell);
  EXPECT_TRUE(may_another_thread_park());
  sleepers.leave(true, doorbell);
  EXPECT_FALSE(may_another_thread_park());
}

}  // namespace
}  // namespace plumb
