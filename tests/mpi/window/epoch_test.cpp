#include <atomic>
#include <thread>

#include "tests/mpi/window/fixture.hpp"

namespace plumb::test {
namespace {

int fetch(const IntWindow& window, int target, int index) {
  int value = 0;
  MPI_Fetch_and_op(nullptr, &value, MPI_INT, target, window.at(target, index), MPI_NO_OP,
                   window.win);
  MPI_Win_flush(target, window.win);
  return value;
}

void store(const IntWindow& window, int target, int index, int value) {
  MPI_Accumulate(&value, 1, MPI_INT, target, window.at(target, index), 1, MPI_INT, MPI_REPLACE,
                 window.win);
  MPI_Win_flush(target, window.win);
}

TEST_P(AnyWindow, NoAccessLandsBeforeThePostOrAfterTheWait) {
  const IntWindow window(GetParam(), 1);
  const int target = next_rank();
  MPI_Group origins = group_of({previous_rank()}), targets = group_of({target});
  for (int round = 1; round <= rounds(100); ++round) {
    EXPECT_OK(MPI_Win_start(targets, 0, window.win));
    *window.data = -round;
    EXPECT_OK(MPI_Win_post(origins, 0, window.win));
    MPI_Put(&round, 1, MPI_INT, target, window.at(target, 0), 1, MPI_INT, window.win);
    EXPECT_OK(MPI_Win_complete(window.win));
    if (round % 2 == 0) {
      EXPECT_OK(MPI_Win_wait(window.win));
    } else {
      for (int done = 0; done == 0;) EXPECT_OK(MPI_Win_test(window.win, &done));
    }
    EXPECT_EQ(*window.data, round);
  }
  MPI_Group_free(&origins);
  MPI_Group_free(&targets);
}

TEST(WindowEpoch, GroupsMayBeEmptyAndEpochsUnused) {
  const IntWindow window(MPI_WIN_FLAVOR_CREATE, 1);
  MPI_Group everyone = group_of(ascending(world_size(), 0));
  for (MPI_Group group : {MPI_GROUP_EMPTY, everyone}) {
    EXPECT_OK(MPI_Win_post(group, MPI_MODE_NOCHECK, window.win));
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_OK(MPI_Win_start(group, MPI_MODE_NOCHECK, window.win));
    EXPECT_OK(MPI_Win_complete(window.win));
    EXPECT_OK(MPI_Win_wait(window.win));
  }
  MPI_Group_free(&everyone);
}

TEST_P(AnyWindow, AnExclusiveLockKeepsOutWritersAndReaders) {
  const IntWindow window(GetParam(), 2);
  const int times = rounds(60);
  for (int time = 0; time < times; ++time) {
    EXPECT_OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win));
    const int raised = fetch(window, 0, 0) + 1;
    store(window, 0, 0, raised);
    std::this_thread::yield();
    store(window, 0, 1, raised);
    EXPECT_OK(MPI_Win_unlock(0, window.win));

    time % 2 == 0 ? MPI_Win_lock_all(0, window.win)
                  : MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.win);
    EXPECT_EQ(fetch(window, 0, 0), fetch(window, 0, 1));
    time % 2 == 0 ? MPI_Win_unlock_all(window.win) : MPI_Win_unlock(0, window.win);
  }
  EXPECT_EQ(window.settled(), std::vector(2, world_rank() == 0 ? times * world_size() : 0));
}

TEST_P(AnyWindow, AReaderGetsInPastAWaitingWriter) {
  if (world_size() < 3) return;
  const IntWindow window(GetParam(), 1);
  if (world_rank() == 0) MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 0) {
    while (fetch(window, 0, 0) == 0) continue;
  } else if (world_rank() == 1) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win);
    EXPECT_EQ(fetch(window, 0, 0), 1);
  } else {
    // Only makes it likely that the writer is waiting.
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.win);
    store(window, 0, 0, 1);
  }
  EXPECT_OK(MPI_Win_unlock(0, window.win));
}

TEST_P(AnyWindow, PollingLoopsSeeOtherRanksWrites) {
  const IntWindow window(GetParam(), 1);
  const volatile int* own = window.data;
  MPI_Win_lock_all(0, window.win);
  for (int lap = 1; lap <= 10; ++lap) {
    if (world_rank() == 0) store(window, next_rank(), 0, lap);
    while (*own != lap) MPI_Win_sync(window.win);
    if (world_rank() != 0) store(window, next_rank(), 0, lap);
  }
  EXPECT_OK(MPI_Win_unlock_all(window.win));
}

TEST_P(AnyWindow, PollingWithFlushesKeepsOtherMessagesMoving) {
  const IntWindow window(GetParam(), 1);
  const std::vector<int> sent = ascending(50000, 0);
  std::vector<int> received(sent.size());
  MPI_Request request;
  MPI_Irecv(received.data(), 50000, MPI_INT, previous_rank(), 0, MPI_COMM_WORLD, &request);
  MPI_Win_lock_all(0, window.win);
  if (world_rank() == 0) MPI_Ssend(sent.data(), 50000, MPI_INT, next_rank(), 0, MPI_COMM_WORLD);
  if (world_rank() == 0) store(window, next_rank(), 0, 1);
  while (fetch(window, world_rank(), 0) == 0) continue;
  if (world_rank() != 0) MPI_Ssend(sent.data(), 50000, MPI_INT, next_rank(), 0, MPI_COMM_WORLD);
  if (world_rank() != 0) store(window, next_rank(), 0, 1);
  MPI_Win_unlock_all(window.win);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
}

TEST(NodeWindow, APassiveTargetNeedNotCallMpi) {
  std::vector flavors{MPI_WIN_FLAVOR_ALLOCATE, MPI_WIN_FLAVOR_SHARED};
  if (kernel_copies_between_ranks())
    flavors.insert(flavors.end(), {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC});
  for (const int flavor : flavors) {
    const IntWindow window(flavor, 1);
    for (int target = 0; world_rank() == 0 && target < world_size(); ++target) {
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window.win);
      for (int value = 1; value <= 3; ++value) store(window, target, 0, value);
      EXPECT_OK(MPI_Win_unlock(target, window.win));
    }
    while (std::atomic_ref(*window.data).load() != 3) std::this_thread::yield();
  }
}

TEST(WindowEpoch, AnOriginThatLeavesAnAccessHalfDoneHoldsUpNoOther) {
  if (world_size() < 3) GTEST_SKIP();
  constexpr int count = 100000;
  const IntWindow window(MPI_WIN_FLAVOR_CREATE, count + 1);
  const Steps steps;
  const std::vector<int> ones(count, 1);
  MPI_Win_lock_all(0, window.win);
  if (world_rank() == 1) {
    MPI_Accumulate(ones.data(), count, MPI_INT, 0, 0, count, MPI_INT, MPI_SUM, window.win);
    steps.reach(1);
    steps.await(2);
  } else if (world_rank() == 2) {
    steps.await(1);
    store(window, 0, count, 1);
    EXPECT_EQ(fetch(window, 0, count), 1);
    steps.reach(2);
  }
  MPI_Win_unlock_all(window.win);
  EXPECT_EQ(window.settled(), std::vector(count + 1, world_rank() == 0 ? 1 : 0));
}

TEST_P(AnyWindow, ThreadsShareAnEpoch) {
  constexpr int thread_count = 3;
  const int times = rounds(100);
  const IntWindow window(GetParam(), 1);
  std::atomic<long> ticket_sum = 0;
  const auto draw_tickets = [&] {
    const int one = 1;
    for (int time = 0, ticket = 0; time < times; ++time) {
      MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, window.at(0, 0), MPI_SUM, window.win);
      MPI_Win_flush(0, window.win);
      ticket_sum += ticket;
    }
  };
  MPI_Win_lock_all(0, window.win);
  std::thread threads[thread_count];
  for (std::thread& thread : threads) thread = std::thread(draw_tickets);
  for (std::thread& thread : threads) thread.join();
  MPI_Win_unlock_all(window.win);
  long sum = ticket_sum;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  const long tickets = long{thread_count} * times * world_size();
  EXPECT_EQ(sum, tickets * (tickets - 1) / 2);
}

TEST_P(AnyWindow, ThreadsLockDifferentTargets) {
  const int times = rounds(30);
  const IntWindow window(GetParam(), 1);
  const auto count_up = [&](int target) {
    for (int time = 0; time < times; ++time) {
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window.win);
      store(window, target, 0, fetch(window, target, 0) + 1);
      MPI_Win_unlock(target, window.win);
    }
  };
  std::vector<std::thread> threads(world_size());
  for (int target = 0; target < world_size(); ++target)
    threads[target] = std::thread(count_up, target);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(window.settled(), std::vector{times * world_size()});
}

TEST(WindowEpoch, CallsOutOfOrderAreRefused) {
  const IntWindow window(MPI_WIN_FLAVOR_CREATE, 1);
  MPI_Win win = window.win;
  const int value = 1;
  int flag = 0;
  const auto put = [&] { return MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, win); };
  for (const int code :
       {put(), MPI_Win_unlock(0, win), MPI_Win_unlock_all(win), MPI_Win_complete(win),
        MPI_Win_wait(win), MPI_Win_test(win, &flag), MPI_Win_flush(0, win), MPI_Win_flush_all(win),
        MPI_Win_flush_local(0, win), MPI_Win_flush_local_all(win)})
    EXPECT_CLASS(code, MPI_ERR_RMA_SYNC);

  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  EXPECT_CLASS(put(), MPI_ERR_RMA_SYNC);

  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
  for (const int code : {MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win), MPI_Win_lock_all(0, win),
                         MPI_Win_fence(0, win), MPI_Win_start(MPI_GROUP_EMPTY, 0, win)})
    EXPECT_CLASS(code, MPI_ERR_RMA_SYNC);
  EXPECT_OK(MPI_Win_unlock(0, win));

  MPI_Win_post(MPI_GROUP_EMPTY, 0, win);
  MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
  for (const int code :
       {put(), MPI_Win_post(MPI_GROUP_EMPTY, 0, win), MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win)})
    EXPECT_CLASS(code, MPI_ERR_RMA_SYNC);
  EXPECT_OK(MPI_Win_complete(win));
  EXPECT_OK(MPI_Win_wait(win));
  EXPECT_EQ(window.settled(), std::vector{0});
}

TEST(NodeWindow, ASharedWindowTakesFencesInsideLocks) {
  const IntWindow window(MPI_WIN_FLAVOR_SHARED, 1);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window.win);
  EXPECT_OK(MPI_Win_fence(0, window.win));
  MPI_Win_unlock_all(window.win);
  EXPECT_OK(MPI_Win_flush_all(window.win));
}

}  // namespace
}  // namespace plumb::test
