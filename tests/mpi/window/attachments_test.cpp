#include <random>

#include "tests/mpi/window/fixture.hpp"

namespace plumb::test {
namespace {

// Between two barriers, so that no rank changes its attachments meanwhile.
int get_one(const IntWindow& window, int index) {
  int value = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  const int code = MPI_Get(&value, 1, MPI_INT, next_rank(), window.at(next_rank(), index), 1,
                           MPI_INT, window.win);
  const int flushed = MPI_Win_flush_all(window.win);
  MPI_Barrier(MPI_COMM_WORLD);
  return class_of(code == MPI_SUCCESS ? flushed : code);
}

TEST(Attachments, AnOriginSeesEveryChangeHoweverManyItHasMissed) {
  constexpr int count = 40;
  const IntWindow window(MPI_WIN_FLAVOR_DYNAMIC, count);
  EXPECT_OK(MPI_Win_detach(window.win, window.data));
  std::vector<bool> is_attached(count);
  std::mt19937 random(1);
  MPI_Win_lock_all(0, window.win);
  for (int round = 0; round < rounds(300); ++round) {
    for (int changes = random() % (round % 8 == 0 ? 200 : 4); changes > 0; --changes) {
      const int index = random() % count;
      int* place = window.data + index;
      EXPECT_OK(is_attached[index] ? MPI_Win_detach(window.win, place)
                                   : MPI_Win_attach(window.win, place, sizeof(int)));
      is_attached[index].flip();
    }
    const int index = random() % count;
    EXPECT_EQ(get_one(window, index), is_attached[index] ? MPI_SUCCESS : MPI_ERR_RMA_RANGE);
  }
  MPI_Win_unlock_all(window.win);
}

TEST(Attachments, AnOriginReadsLittleOfItsTargetsListForEachChange) {
  const int count = rounds(400);
  const IntWindow window(MPI_WIN_FLAVOR_DYNAMIC, count);
  EXPECT_OK(MPI_Win_detach(window.win, window.data));
  MPI_Win_lock_all(0, window.win);
  take_kernel_copies();
  for (int index = 0; index < count; ++index) {
    EXPECT_OK(MPI_Win_attach(window.win, window.data + index, sizeof(int)));
    EXPECT_EQ(get_one(window, index), MPI_SUCCESS);
  }
  for (int index = count - 1; index > 0; --index) {
    EXPECT_OK(MPI_Win_detach(window.win, window.data + index));
    EXPECT_EQ(get_one(window, 0), MPI_SUCCESS);
  }
  EXPECT_LT(take_kernel_copies().bytes_read, 2 * count * 100);
  MPI_Win_unlock_all(window.win);
}

}  // namespace
}  // namespace plumb::test
