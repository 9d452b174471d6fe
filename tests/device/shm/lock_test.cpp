#include "device/platform/lock.hpp"

#include <gtest/gtest.h>

#include <thread>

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

// Once there are threads, `try_lock` succeeds only by the bias.
bool earns_bias(Lock& lock, bool declines) {
  for (int turn = 0; turn < 10000; ++turn) {
    lock.lock();
    if (declines) lock.decline_bias();
    lock.unlock();
  }
  if (!lock.try_lock()) return false;
  lock.unlock();
  return true;
}

TEST(Lock, KeepsItsBiasForAThreadThatDoesNotDeclineIt) {
  Lock::prepare_process();
  Lock lock;
  std::thread([&] { EXPECT_FALSE(earns_bias(lock, true)); }).join();
  if (Lock fresh; !earns_bias(fresh, false)) GTEST_SKIP() << "locks cannot be biased here";
  EXPECT_TRUE(earns_bias(lock, false));
}

}  // namespace
}  // namespace plumb::test
