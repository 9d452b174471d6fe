#include "tests/mpi/coll/forms.hpp"
#include "tests/mpi/version5/blocks.hpp"

namespace plumb::test {
namespace {

#define EXPECT_MARKS(marks, Name, name, ...)                                         \
  EXPECT_OK(call_in_form(form, MPI_##Name##_c, MPI_I##name##_c, MPI_##Name##_init_c, \
                         MPI_##Name##_init_c, __VA_ARGS__));                         \
  EXPECT_EQ(pair.in.take_marks(), marks) << #Name

void check_collectives(MPI_Count count, Form form) {
  Pair pair(count);
  void* out = pair.out;
  void* in = pair.in;
  MPI_Comm all = MPI_COMM_WORLD;
  MPI_Datatype byte = MPI_UINT8_T;
  const MPI_Count counts[] = {count, count};
  const MPI_Aint swapped[] = {count, 0};
  const MPI_Datatype types[] = {byte, byte};

  EXPECT_MARKS(pair.by_rank({11, 0}, {0, 0}), Bcast, bcast, pair.rank == 1 ? out : in, count, byte,
               1, all);
  EXPECT_MARKS(pair.by_rank({1, 11}, {0, 0}), Gather, gather, out, count, byte, in, count, byte, 0,
               all);
  EXPECT_MARKS(pair.by_rank({11, 1}, {0, 0}), Gatherv, gatherv, out, count, byte, in, counts,
               swapped, byte, 0, all);
  EXPECT_MARKS(pair.by_rank({1, 0}, {2, 0}), Scatter, scatter, out, count, byte, in, count, byte, 0,
               all);
  EXPECT_MARKS(pair.by_rank({2, 0}, {1, 0}), Scatterv, scatterv, out, counts, swapped, byte, in,
               count, byte, 0, all);
  EXPECT_MARKS(Marks(1, 11), Allgather, allgather, out, count, byte, in, count, byte, all);
  EXPECT_MARKS(Marks(11, 1), Allgatherv, allgatherv, out, count, byte, in, counts, swapped, byte,
               all);
  EXPECT_MARKS(pair.by_rank({1, 11}, {2, 12}), Alltoall, alltoall, out, count, byte, in, count,
               byte, all);
  EXPECT_MARKS(pair.by_rank({12, 2}, {11, 1}), Alltoallv, alltoallv, out, counts, swapped, byte, in,
               counts, swapped, byte, all);
  EXPECT_MARKS(pair.by_rank({12, 2}, {11, 1}), Alltoallw, alltoallw, out, counts, swapped, types,
               in, counts, swapped, types, all);
  EXPECT_MARKS(pair.by_rank({12, 0}, {0, 0}), Reduce, reduce, out, in, count, byte, MPI_SUM, 0,
               all);
  EXPECT_MARKS(Marks(12, 0), Allreduce, allreduce, out, in, count, byte, MPI_SUM, all);
  EXPECT_MARKS(pair.by_rank({12, 0}, {14, 0}), Reduce_scatter, reduce_scatter, out, in, counts,
               byte, MPI_SUM, all);
  EXPECT_MARKS(pair.by_rank({12, 0}, {14, 0}), Reduce_scatter_block, reduce_scatter_block, out, in,
               count, byte, MPI_SUM, all);
  EXPECT_MARKS(pair.by_rank({1, 0}, {12, 0}), Scan, scan, out, in, count, byte, MPI_SUM, all);
  EXPECT_MARKS(pair.by_rank({0, 0}, {1, 0}), Exscan, exscan, out, in, count, byte, MPI_SUM, all);

  MPI_Comm link = MPI_COMM_NULL;
  EXPECT_OK(MPI_Dist_graph_create_adjacent(all, 1, &pair.peer, MPI_UNWEIGHTED, 1, &pair.peer,
                                           MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &link));
  const int first = pair.peers_first.first;
  EXPECT_MARKS(Marks(first, 0), Neighbor_allgather, neighbor_allgather, out, count, byte, in, count,
               byte, link);
  EXPECT_MARKS(Marks(0, first), Neighbor_allgatherv, neighbor_allgatherv, out, count, byte, in,
               counts, swapped, byte, link);
  EXPECT_MARKS(Marks(first, 0), Neighbor_alltoall, neighbor_alltoall, out, count, byte, in, count,
               byte, link);
  EXPECT_MARKS(Marks(0, first + 1), Neighbor_alltoallv, neighbor_alltoallv, out, counts, swapped,
               byte, in, counts, swapped, byte, link);
  EXPECT_MARKS(Marks(0, first + 1), Neighbor_alltoallw, neighbor_alltoallw, out, counts, swapped,
               types, in, counts, swapped, types, link);
  MPI_Comm_free(&link);
}

TEST(LargeCollectives, GiveTheSameInEveryForm) {
  for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent})
    check_collectives(24, form);
}

TEST(LargeCollectives, DISABLED_HugeCountsAndDisplacementsArriveWhole) {
  check_collectives(huge_count, Form::blocking);
}

TEST(LargeCollectives, DISABLED_HugeCountsReachAUsersOperationOfEitherKind) {
  const auto wide = [](void* in, void* inout, MPI_Count* count, MPI_Datatype*) {
    static_cast<uint8_t*>(inout)[*count - 1] += static_cast<uint8_t*>(in)[*count - 1];
  };
  const auto narrow = [](void* in, void* inout, int* count, MPI_Datatype*) {
    static_cast<uint8_t*>(inout)[*count - 1] += static_cast<uint8_t*>(in)[*count - 1];
  };
  MPI_Op ops[2];
  EXPECT_OK(MPI_Op_create_c(wide, 1, &ops[0]));
  EXPECT_OK(MPI_Op_create(narrow, 1, &ops[1]));
  Pair pair(huge_count);
  for (MPI_Op& op : ops) {
    pair.in.mark({100, 0});
    EXPECT_OK(MPI_Reduce_local_c(pair.out, pair.in, huge_count, MPI_UINT8_T, op));
    EXPECT_EQ(pair.in.take_marks(), pair.by_rank({101, 0}, {111, 0}));
    MPI_Op_free(&op);
  }
}

}  // namespace
}  // namespace plumb::test
