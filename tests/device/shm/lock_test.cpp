#include "device/platform/lock.hpp"

#include <gtest/gtest.h>

// These need a process that has had no second thread, so they are the program's first tests.
namespace plumb::test {
namespace {

TEST(Lock, IsFreeAgainIfTheSecondThreadNeverStarts) {
  if (!__libc_single_threaded) GTEST_SKIP() << "the lock is not being skipped";
  Lock lock;
  lock.lock();
  lock.stop_skipping();
  ASSERT_TRUE(lock.is_held_here());
  lock.resume_skipping();
  lock.unlock();
  EXPECT_FALSE(lock.is_held_here());
}

}  // namespace
}  // namespace plumb::test
