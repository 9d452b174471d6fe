#include <unistd.h>

#include <functional>

#include "tests/mpi/comm/helpers.hpp"
#include "tests/mpi/comm_limits/heap.hpp"

namespace plumb::test {
namespace {

using Constructor = std::function<int(MPI_Comm parent, MPI_Comm* child)>;
const int zero = 0, one = 1;

int idup_and_wait(MPI_Comm parent, MPI_Comm* child) {
  MPI_Request request;
  int code = MPI_Comm_idup(parent, child, &request);
  if (code != MPI_SUCCESS) return code;
  code = MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (code != MPI_SUCCESS) MPI_Comm_free(child);
  return code;
}

// Memory runs out at the first allocation, then at the second, until the call needs no more.
void fail_each_allocation(MPI_Comm parent, const Constructor& construct) {
  for (int allowed = 0;; ++allowed) {
    OwnedComm child;
    heap::allowance = allowed;
    const int code = construct(parent, &child);
    heap::allowance = -1;
    if (code == MPI_SUCCESS) {
      EXPECT_GT(allowed, 0);
      EXPECT_EQ(roll_call(child), Ranks{world_rank()});
      return;
    }
    EXPECT_EQ(code, MPI_ERR_NO_MEM);
    EXPECT_EQ(MPI_Comm{child}, MPI_COMM_NULL);
  }
}

TEST(Allocation, EachFailureInEachConstructorIsReturned) {
  static int copies = 0;
  const auto copy = [](MPI_Comm, int, void*, void*, void*, int* flag) {
    *flag = 1;
    ++copies;
    return MPI_SUCCESS;
  };
  const auto erase = [](MPI_Comm, int, void*, void*) {
    --copies;
    return MPI_SUCCESS;
  };
  OwnedGroup group;
  OwnedComm parent;
  MPI_Comm_group(MPI_COMM_SELF, &group);
  MPI_Cart_create(MPI_COMM_SELF, 1, &one, &one, 0, &parent);
  for (int count = 0; count < 3; ++count) {
    int key = 0;
    MPI_Comm_create_keyval(copy, erase, &key, nullptr);
    MPI_Comm_set_attr(parent, key, nullptr);
    MPI_Comm_free_keyval(&key);
  }
  using In = MPI_Comm;
  using Out = MPI_Comm*;
  const Constructor constructors[] = {
      MPI_Comm_dup,
      idup_and_wait,
      [](In in, Out out) { return MPI_Comm_dup_with_info(in, MPI_INFO_ENV, out); },
      [](In in, Out out) { return MPI_Comm_split(in, 0, 0, out); },
      [](In in, Out out) {
        return MPI_Comm_split_type(in, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_ENV, out);
      },
      [&](In in, Out out) { return MPI_Comm_create(in, group, out); },
      [&](In in, Out out) { return MPI_Comm_create_group(in, group, 0, out); },
      [&](In, Out out) {
        return MPI_Comm_create_from_group(group, "tag", MPI_INFO_ENV, MPI_ERRORS_RETURN, out);
      },
      [](In in, Out out) { return MPI_Cart_create(in, 1, &one, &one, 0, out); },
      [](In in, Out out) { return MPI_Cart_sub(in, &one, out); },
      [](In in, Out out) { return MPI_Graph_create(in, 1, &one, &zero, 0, out); },
      [](In in, Out out) {
        return MPI_Dist_graph_create(in, 1, &zero, &one, &zero, &one, MPI_INFO_ENV, 0, out);
      },
      [](In in, Out out) {
        return MPI_Dist_graph_create_adjacent(in, 1, &zero, &one, 1, &zero, &one, MPI_INFO_ENV, 0,
                                              out);
      },
  };
  for (const Constructor& construct : constructors) fail_each_allocation(parent, construct);
  EXPECT_EQ(copies, 0);
}

TEST(Allocation, ARankWhoseDuplicateFailedStaysInStepWithTheOthers) {
  for (int allowed = 0; allowed < 8; ++allowed) {
    OwnedComm inter, doubtful, next;
    make_parity_intercomm(&inter);
    if (world_rank() == allowed % 2) heap::allowance = allowed / 2;
    const int code = MPI_Comm_dup(inter, &doubtful);
    heap::allowance = -1;
    EXPECT_EQ(code, doubtful == MPI_COMM_NULL ? MPI_ERR_NO_MEM : MPI_SUCCESS);
    EXPECT_OK(MPI_Comm_dup(inter, &next));
    EXPECT_EQ(roll_call(next), of_parity(1 - world_rank() % 2));
  }
}

// An exchange takes its memory from the pool, which the first rounds fill.
void fail_each_allocation_of_one_rank(MPI_Comm parent, const Constructor& construct) {
  constexpr int warm_rounds = 200;
  for (int allowed = -warm_rounds, code = MPI_SUCCESS; allowed <= 0 || code != MPI_SUCCESS;
       ++allowed) {
    // A duplicate has a full lease, so no refill falls into the round.
    OwnedComm fresh, child;
    MPI_Comm_dup(parent, &fresh);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 0) heap::allowance = allowed;
    code = construct(fresh, &child);
    heap::allowance = -1;
    EXPECT_EQ(code, child == MPI_COMM_NULL ? MPI_ERR_NO_MEM : MPI_SUCCESS);
    EXPECT_TRUE(world_rank() == 0 || code == MPI_SUCCESS);
    MPI_Bcast(&code, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
}

TEST(Allocation, AFailureInAMergeOrASplitLeavesNoOtherRankWaiting) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the pool keeps no block under a memory checker";
#endif
  OwnedComm inter;
  make_parity_intercomm(&inter);
  fail_each_allocation_of_one_rank(
      inter, [](MPI_Comm in, MPI_Comm* out) { return MPI_Intercomm_merge(in, 0, out); });
  fail_each_allocation_of_one_rank(MPI_COMM_WORLD, [](MPI_Comm in, MPI_Comm* out) {
    return MPI_Comm_split(in, 0, -world_rank(), out);
  });
}

TEST(Limit, CreationPastItSaysHowManyAreLiveAndWorksAgainAfterAFree) {
  constexpr int limit = 20000;  // as CMakeLists.txt sets it
  std::vector<MPI_Comm> live(limit - 2);
  const int64_t before = heap::live_bytes;
  for (MPI_Comm& comm : live) ASSERT_EQ(MPI_Comm_dup(MPI_COMM_WORLD, &comm), MPI_SUCCESS);
  EXPECT_LE((heap::live_bytes - before) / std::ssize(live), 512);

  MPI_Comm extra;
  EXPECT_TRUE(mentions(MPI_Comm_dup(MPI_COMM_WORLD, &extra), "20000 communicators are live"));
  EXPECT_TRUE(mentions(idup_and_wait(MPI_COMM_WORLD, &extra), "PLUMB_MAX_COMMUNICATORS"));
  EXPECT_TRUE(mentions(MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &extra), "are live"));
  MPI_Comm_free(&live[5]);
  EXPECT_OK(MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &live[5]));
  EXPECT_EQ(roll_call(live[5]), everyone());
  for (MPI_Comm& comm : live) MPI_Comm_free(&comm);
}

TEST(Limit, ReachedByOneRankItLeavesNoOtherWaiting) {
  OwnedComm half, inter;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
  std::vector<MPI_Comm> live;
  for (MPI_Comm comm; world_rank() == 0 && MPI_Comm_dup(MPI_COMM_SELF, &comm) == MPI_SUCCESS;)
    live.push_back(comm);

  EXPECT_CLASS(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, 0, &inter),
               world_rank() == 0 ? MPI_ERR_OTHER : MPI_SUCCESS);
  MPI_File file;
  MPI_Win window;
  EXPECT_TRUE(
      mentions(MPI_File_open(MPI_COMM_WORLD, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
               "are live"));
  EXPECT_TRUE(mentions(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window), "are live"));
  for (MPI_Comm& comm : live) MPI_Comm_free(&comm);
}

// A leak of one small block in each cycle would exceed the slack.
void expect_flat(int cycles, const std::function<void()>& cycle) {
  for (int count = 0; count < 500; ++count) cycle();
  MPI_Barrier(MPI_COMM_WORLD);
  const int64_t before = heap::live_bytes;
  for (int count = 0; count < cycles; ++count) cycle();
  EXPECT_LT(heap::live_bytes - before, 16 * cycles);
}

TEST(Memory, StaysFlatOverCyclesOfEachKind) {
  MPI_Comm comm;
  expect_flat(50000, [&] {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_free(&comm);
  });
  expect_flat(2000, [&] {
    MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &comm);
    MPI_Comm_free(&comm);
    make_parity_intercomm(&comm);
    MPI_Comm_free(&comm);
  });
}

TEST(Memory, OfASlowRankIsBoundedWhileItsPeerSendsOnEachNewCommunicator) {
  constexpr int cycles = 60000;
  constexpr int64_t bound = 4 << 20;  // a few times the credit that CMakeLists.txt sets
  const int64_t before = heap::live_bytes;
  for (int count = 0; count < cycles; ++count) {
    MPI_Comm comm;
    int message[16] = {count};
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (world_rank() == 0) {
      MPI_Send(message, 16, MPI_INT, 1, 0, comm);
    } else {
      if (count % 2000 == 0) usleep(5000);
      MPI_Recv(message, 16, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&comm);
    ASSERT_EQ(message[0], count);
    ASSERT_LT(heap::live_bytes - before, bound);
  }
}

}  // namespace
}  // namespace plumb::test
