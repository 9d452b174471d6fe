#include <malloc.h>

#include "tests/mpi/coll/forms.hpp"

namespace plumb::test {
namespace {

int sum_of_ranks() { return world_size() * (world_size() - 1) / 2; }

TEST(SmallRequests, PersistentOnesRestartInAnyOrderAndOutliveTheirArguments) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Type_dup(MPI_INT, &type);
  int mine = 0;
  int total = 0;
  int shared = 0;
  MPI_Request requests[2];
  EXPECT_OK(MPI_Allreduce_init(&mine, &total, 1, type, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]));
  EXPECT_OK(MPI_Bcast_init(&shared, 1, type, 0, comm, MPI_INFO_NULL, &requests[1]));
  MPI_Type_free(&type);
  MPI_Comm_free(&comm);
  for (int round = 0; round < 4; ++round) {
    mine = world_rank() + round;
    shared = world_rank() == 0 ? round : -1;
    const int first = (world_rank() + round) % 2;
    EXPECT_OK(MPI_Start(&requests[first]));
    EXPECT_OK(MPI_Start(&requests[1 - first]));
    EXPECT_OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    EXPECT_EQ(total, sum_of_ranks() + round * world_size());
    EXPECT_EQ(shared, round);
  }
  for (MPI_Request& request : requests) EXPECT_OK(MPI_Request_free(&request));
}

TEST(Requests, TenThousandMayBeOutstandingOnOneCommunicator) {
  constexpr int calls = 10000;
  std::vector<int> values(calls);
  std::vector<MPI_Request> requests(calls);
  // Rank 0 starts them all before any other rank starts one.
  int go = 0;
  if (world_rank() != 0) MPI_Recv(&go, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int call = 0; call < calls; ++call) {
    values[call] = call + world_rank();
    if (call % 4 == 0)
      MPI_Iallreduce(MPI_IN_PLACE, &values[call], 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD,
                     &requests[call]);
    else
      MPI_Ibcast(&values[call], 1, MPI_INT, world_size() - 1, MPI_COMM_WORLD, &requests[call]);
  }
  for (int rank = 1; world_rank() == 0 && rank < world_size(); ++rank)
    MPI_Send(&go, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  for (int call = calls - 1; call >= 0; --call) {
    MPI_Wait(&requests[call], MPI_STATUS_IGNORE);
    ASSERT_EQ(values[call], call + world_size() - 1);
  }
}

size_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

size_t most_heap_in_use = 0;

// Scratch memory is live whenever an op runs, so this sees its peak.
void note_heap(void*, void*, int*, MPI_Datatype*) {
  most_heap_in_use = std::max(most_heap_in_use, heap_in_use());
}

TEST(Scratch, OfAnAllreduceDoesNotGrowWithTheVector) {
  if (world_size() > 3) return;
  std::vector<double> data(size_t{5} << 20);
  for (const int commutes : {0, 1}) {
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(note_heap, commutes, &op);
    const size_t before = heap_in_use();
    EXPECT_OK(MPI_Allreduce(MPI_IN_PLACE, data.data(), static_cast<int>(data.size()), MPI_DOUBLE,
                            op, MPI_COMM_WORLD));
    EXPECT_LT(most_heap_in_use, before + (size_t{16} << 20));
    MPI_Op_free(&op);
  }
}

// The most elements that the op was given at once tells a ring from recursive doubling.
int longest_operand = 0;
void note_length(void*, void*, int* count, MPI_Datatype*) {
  longest_operand = std::max(longest_operand, *count);
}

class Hints : public testing::Test {
 protected:
  Hints() {
    MPI_Info_create(&info);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Op_create(note_length, 1, &op);
  }
  ~Hints() override {
    MPI_Op_free(&op);
    MPI_Comm_free(&comm);
    MPI_Info_free(&info);
  }
  // Whether an allreduce with these hints of its own works on shares of the vector.
  bool runs_on_shares(MPI_Info own) {
    std::vector<int> data(world_size());
    MPI_Request request = MPI_REQUEST_NULL;
    longest_operand = 0;
    EXPECT_OK(MPI_Allreduce_init(MPI_IN_PLACE, data.data(), world_size(), MPI_INT, op, comm, own,
                                 &request));
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    return longest_operand == 1;
  }

  MPI_Info info = MPI_INFO_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Op op = MPI_OP_NULL;
};

TEST_F(Hints, ChooseTheAlgorithmForACommunicatorOrOneRequest) {
  if (world_size() == 1) return;
  MPI_Info_set(info, "plumb_allreduce", "ring");
  EXPECT_FALSE(runs_on_shares(MPI_INFO_NULL));
  EXPECT_TRUE(runs_on_shares(info));
  EXPECT_OK(MPI_Comm_set_info(comm, info));
  EXPECT_TRUE(runs_on_shares(MPI_INFO_NULL));
  MPI_Info_set(info, "plumb_allreduce", "recursive_doubling");
  EXPECT_FALSE(runs_on_shares(info));
  EXPECT_OK(MPI_Comm_set_info(comm, info));
  EXPECT_FALSE(runs_on_shares(MPI_INFO_NULL));
}

TEST_F(Hints, ThatNameNoAlgorithmAreRefusedWithTheValidNames) {
  MPI_Info_set(info, "plumb_barrier", "rng");
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = MPI_Barrier_init(comm, info, &request);
  EXPECT_CLASS(code, MPI_ERR_INFO_VALUE);
  EXPECT_NE(message_of(code).find("dissemination"), std::string::npos);
  EXPECT_CLASS(MPI_Comm_set_info(comm, info), MPI_ERR_INFO_VALUE);
  EXPECT_OK(MPI_Barrier(comm));
}

}  // namespace
}  // namespace plumb::test
