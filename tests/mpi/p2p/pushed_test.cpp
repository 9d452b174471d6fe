#include <numeric>
#include <vector>

#include "tests/support/mpi_test.hpp"

// Messages of middling size, which are pushed when ranks share processors, when cross-process
// copies are off, or once a receiver has invited them.
namespace plumb::test {
namespace {

class Middling : public testing::TestWithParam<int> {
 protected:
  const int count = GetParam();
  const int next = (world_rank() + 1) % world_size();
  const int previous = (world_rank() + world_size() - 1) % world_size();

  std::vector<int> data_of(int rank, int round) const {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 1000 * rank + round);
    return values;
  }
};

// Enough rounds to use up the credit, and several invitations.
TEST_P(Middling, MessagesArriveWholeWhetherTheirReceivesComeEarlyOrLate) {
  for (int round = 0; round < (under_valgrind() ? 4 : 150); ++round) {
    const std::vector<int> sent = data_of(world_rank(), round);
    std::vector<int> got(count + 1, -1);
    MPI_Request requests[2];
    const auto post = [&] {
      EXPECT_OK(MPI_Irecv(&got[1], count, MPI_INT, previous, 0, MPI_COMM_WORLD, &requests[0]));
    };
    if (round % 3 == 0) post();
    EXPECT_OK(MPI_Isend(sent.data(), count, MPI_INT, next, 0, MPI_COMM_WORLD, &requests[1]));
    // The probe may return while the data is still coming, and the barrier does not.
    if (round % 3 == 1) {
      EXPECT_OK(MPI_Probe(previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    } else if (round % 3 == 2) {
      EXPECT_OK(MPI_Barrier(MPI_COMM_WORLD));
    }
    if (round % 3 != 0) post();
    EXPECT_OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    ASSERT_EQ(got[0], -1);
    ASSERT_TRUE(std::vector(got.begin() + 1, got.end()) == data_of(previous, round)) << round;
  }
}

TEST_P(Middling, AMessageThatIsTooLongIsCutAndTheNextIsWhole) {
  for (const bool is_posted_first : {true, false}) {
    const std::vector<int> sent = data_of(world_rank(), 0);
    std::vector<int> cut(count, -1);
    std::vector<int> whole(count);
    MPI_Request receive = MPI_REQUEST_NULL;
    MPI_Request sends[2];
    const auto post = [&] {
      MPI_Irecv(cut.data(), count / 3, MPI_INT, previous, 1, MPI_COMM_WORLD, &receive);
    };
    if (is_posted_first) post();
    for (MPI_Request& send : sends)
      MPI_Isend(sent.data(), count, MPI_INT, next, 1, MPI_COMM_WORLD, &send);
    MPI_Barrier(MPI_COMM_WORLD);
    if (!is_posted_first) post();
    EXPECT_CLASS(MPI_Wait(&receive, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    EXPECT_OK(
        MPI_Recv(whole.data(), count, MPI_INT, previous, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    EXPECT_OK(MPI_Waitall(2, sends, MPI_STATUSES_IGNORE));
    std::vector<int> expected = data_of(previous, 0);
    EXPECT_TRUE(whole == expected);
    std::fill(expected.begin() + count / 3, expected.end(), -1);
    EXPECT_TRUE(cut == expected);
  }
}

INSTANTIATE_TEST_SUITE_P(Counts, Middling, testing::Values(4097, 16384, 32768, 32769));

}  // namespace
}  // namespace plumb::test
