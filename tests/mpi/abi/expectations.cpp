// What applications rely on beyond the standard, because every other library behaves so.

#include <thread>

#include "tests/support/mpi_test.hpp"

namespace {

// Rank 1 goes on probing after the barrier has completed for rank 0, and must not see what rank 0
// sends once `construct` has returned.
template <class Construct>
void expect_rounds_kept_apart(Construct construct) {
  const bool is_slow = plumb::test::world_rank() == 1;
  const int tag = 77;
  MPI_Request barrier = MPI_REQUEST_NULL;
  EXPECT_OK(MPI_Ibarrier(MPI_COMM_WORLD, &barrier));
  int found = 0;
  for (int probe = 0; is_slow && probe < 50 && !found; ++probe) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    EXPECT_OK(MPI_Iprobe(0, tag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE));
  }
  EXPECT_FALSE(found);
  EXPECT_OK(MPI_Wait(&barrier, MPI_STATUS_IGNORE));

  MPI_Comm made = MPI_COMM_NULL;
  EXPECT_OK(construct(&made));
  if (plumb::test::world_rank() == 0) {
    EXPECT_OK(MPI_Send(nullptr, 0, MPI_INT, 1, tag, MPI_COMM_WORLD));
  } else if (is_slow) {
    EXPECT_OK(MPI_Recv(nullptr, 0, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
  }
  EXPECT_OK(MPI_Comm_free(&made));
}

TEST(Expectations, DupKeepsTwoRoundsOfProbingApart) {
  expect_rounds_kept_apart([](MPI_Comm* made) { return MPI_Comm_dup(MPI_COMM_WORLD, made); });
}

TEST(Expectations, MakingAGraphKeepsTwoRoundsOfProbingApart) {
  expect_rounds_kept_apart([](MPI_Comm* made) {
    const int none = 0;
    return MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, &none, &none, 0, &none, &none,
                                          MPI_INFO_NULL, 0, made);
  });
}

}  // namespace
