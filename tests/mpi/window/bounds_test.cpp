#include "tests/mpi/window/fixture.hpp"

namespace plumb::test {
namespace {

// A dynamic window's target may refuse only later, which the flush then reports.
int flushed(int code, MPI_Win win) {
  const int later = MPI_Win_flush_all(win);
  return code != MPI_SUCCESS ? code : later;
}

TEST_P(AnyWindow, AnAccessPastTheEndTouchesNothing) {
  for (const int count : {1, 40000}) {
    const IntWindow window(GetParam(), count);
    MPI_Win win = window.win;
    const int target = next_rank(), zero = 0;
    const MPI_Aint second = window.at(target, 1), end = window.at(target, count);
    const std::vector<int> ones(count, 1);
    std::vector<int> result = ones;
    MPI_Win_lock_all(0, win);
    for (const int code :
         {flushed(MPI_Put(ones.data(), count, MPI_INT, target, second, count, MPI_INT, win), win),
          flushed(MPI_Get(result.data(), count, MPI_INT, target, second, count, MPI_INT, win), win),
          flushed(MPI_Accumulate(ones.data(), count, MPI_INT, target, second, count, MPI_INT,
                                 MPI_SUM, win),
                  win),
          flushed(MPI_Get_accumulate(ones.data(), count, MPI_INT, result.data(), count, MPI_INT,
                                     target, second, count, MPI_INT, MPI_SUM, win),
                  win),
          flushed(
              MPI_Compare_and_swap(ones.data(), &zero, result.data(), MPI_INT, target, end, win),
              win),
          flushed(MPI_Put(ones.data(), 1, MPI_INT, target, INT64_MAX, 1, MPI_INT, win), win)})
      EXPECT_CLASS(code, MPI_ERR_RMA_RANGE);
    EXPECT_OK(MPI_Put(ones.data(), 0, MPI_INT, target, end + 100, 0, MPI_INT, win));
    EXPECT_OK(MPI_Win_unlock_all(win));
    EXPECT_EQ(result, ones);
    EXPECT_EQ(window.settled(), std::vector(count, 0));
  }
}

TEST_P(AnyWindow, ADatatypeThatReachesOutsideTouchesNothing) {
  const IntWindow window(GetParam(), 4);
  const int ones[] = {1, 1}, target = next_rank();
  MPI_Win_lock_all(0, window.win);
  for (const int stride : {4, -1, INT32_MAX}) {
    MPI_Datatype type = strided_ints(2, stride);
    const int code = MPI_Put(ones, 2, MPI_INT, target, window.at(target, 0), 1, type, window.win);
    EXPECT_CLASS(flushed(code, window.win), MPI_ERR_RMA_RANGE);
    MPI_Type_free(&type);
  }
  MPI_Win_unlock_all(window.win);
  EXPECT_EQ(window.settled(), std::vector(4, 0));
}

TEST(WindowBounds, AnEpochEndsEvenIfItReportsARefusal) {
  const IntWindow window(MPI_WIN_FLAVOR_DYNAMIC, 1);
  int value = 1;
  MPI_Win_fence(0, window.win);
  const int put = MPI_Put(&value, 1, MPI_INT, next_rank(), 8, 1, MPI_INT, window.win);
  EXPECT_CLASS(put | MPI_Win_fence(0, window.win), MPI_ERR_RMA_RANGE);

  MPI_Request request = MPI_REQUEST_NULL;
  EXPECT_OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win));
  const int get = MPI_Rget(&value, 1, MPI_INT, 0, 8, 1, MPI_INT, window.win, &request);
  EXPECT_CLASS(get | MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_RMA_RANGE);
  EXPECT_OK(MPI_Win_unlock(0, window.win));
}

TEST(WindowBounds, ADynamicWindowIsExactlyWhatIsAttached) {
  const IntWindow window(MPI_WIN_FLAVOR_DYNAMIC, 5);
  MPI_Win win = window.win;
  const int target = next_rank(), sent[] = {1, 2, 3};
  const auto put = [&](int index, int count, MPI_Datatype type) {
    MPI_Barrier(MPI_COMM_WORLD);
    const int code = MPI_Put(sent, 3, MPI_INT, target, window.at(target, index), count, type, win);
    const int outcome = flushed(code, win);
    MPI_Barrier(MPI_COMM_WORLD);
    return outcome;
  };
  MPI_Datatype alternate = strided_ints(3, 2);
  MPI_Win_lock_all(0, win);
  EXPECT_OK(put(2, 3, MPI_INT));
  EXPECT_OK(MPI_Win_detach(win, window.data));
  EXPECT_CLASS(put(0, 3, MPI_INT), MPI_ERR_RMA_RANGE);
  for (const int index : {4, 0, 2})
    EXPECT_OK(MPI_Win_attach(win, window.data + index, sizeof(int)));
  EXPECT_CLASS(put(0, 3, MPI_INT), MPI_ERR_RMA_RANGE);
  EXPECT_OK(put(0, 1, alternate));
  EXPECT_EQ(window.settled(), (std::vector{1, 0, 2, 2, 3}));
  EXPECT_OK(MPI_Win_attach(win, window.data + 1, sizeof(int)));
  EXPECT_OK(put(0, 3, MPI_INT));
  EXPECT_EQ(window.settled(), (std::vector{1, 2, 3, 2, 3}));
  MPI_Win_unlock_all(win);
  MPI_Type_free(&alternate);
}

TEST(WindowBounds, BadAttachmentsAreRefused) {
  const IntWindow window(MPI_WIN_FLAVOR_DYNAMIC, 2), fixed(MPI_WIN_FLAVOR_CREATE, 1);
  EXPECT_CLASS(MPI_Win_attach(window.win, window.data + 1, 8), MPI_ERR_RMA_ATTACH);
  EXPECT_CLASS(MPI_Win_attach(window.win, window.data + 2, -1), MPI_ERR_SIZE);
  EXPECT_CLASS(MPI_Win_detach(window.win, window.data + 1), MPI_ERR_BASE);
  EXPECT_CLASS(MPI_Win_attach(fixed.win, window.data, 4), MPI_ERR_RMA_FLAVOR);
  EXPECT_OK(MPI_Win_attach(window.win, nullptr, 0));
  EXPECT_OK(MPI_Win_detach(window.win, nullptr));
}

TEST(WindowBounds, BadArgumentsGetTheirOwnClass) {
  const IntWindow window(MPI_WIN_FLAVOR_ALLOCATE, 4);
  MPI_Win win = window.win;
  int data[2] = {1, 1};
  MPI_Op own_op;
  MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 1, &own_op);
  MPI_Datatype derived = strided_ints(2, 1);
  EXPECT_CLASS(MPI_Win_lock(99, 0, 0, win), MPI_ERR_LOCKTYPE);
  EXPECT_CLASS(MPI_Win_lock(MPI_LOCK_SHARED, world_size(), 0, win), MPI_ERR_RANK);
  EXPECT_CLASS(MPI_Win_fence(MPI_MODE_NOCHECK, win), MPI_ERR_ASSERT);
  MPI_Win_fence(0, win);
  EXPECT_CLASS(MPI_Put(data, 1, MPI_INT, -7, 0, 1, MPI_INT, win), MPI_ERR_RANK);
  EXPECT_CLASS(MPI_Put(data, 1, MPI_INT, 0, -1, 1, MPI_INT, win), MPI_ERR_DISP);
  EXPECT_CLASS(MPI_Put(data, -1, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_ERR_COUNT);
  EXPECT_CLASS(MPI_Put(data, 2, MPI_INT, 0, 0, 1, MPI_INT, win), MPI_ERR_TRUNCATE);
  EXPECT_CLASS(MPI_Get(data, 1, MPI_INT, 0, 0, 2, MPI_INT, win), MPI_ERR_TRUNCATE);
  for (MPI_Op op : {own_op, MPI_NO_OP, MPI_MAXLOC})
    EXPECT_CLASS(MPI_Accumulate(data, 1, MPI_INT, 0, 0, 1, MPI_INT, op, win), MPI_ERR_OP);
  EXPECT_CLASS(MPI_Accumulate(data, 1, MPI_FLOAT, 0, 0, 1, MPI_INT, MPI_SUM, win), MPI_ERR_TYPE);
  EXPECT_CLASS(MPI_Fetch_and_op(data, data, derived, 0, 0, MPI_SUM, win), MPI_ERR_TYPE);
  EXPECT_OK(MPI_Win_fence(0, win));
  EXPECT_EQ(window.contents(), std::vector(4, 0));
  MPI_Type_free(&derived);
  MPI_Op_free(&own_op);
}

}  // namespace
}  // namespace plumb::test
