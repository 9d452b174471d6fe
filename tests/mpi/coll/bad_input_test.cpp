#include "tests/mpi/coll/forms.hpp"
#include "tests/mpi/coll/integers.hpp"

namespace plumb::test {
namespace {

class BadInput : public testing::Test {
 protected:
  MPI_Comm world = MPI_COMM_WORLD;
  std::vector<int> first = std::vector<int>(2 * world_size() + 2, 1);
  std::vector<int> second = first;
  std::vector<int> ones = first;
  std::vector<int> zeros = std::vector<int>(world_size());
  int* in = first.data();
  int* out = second.data();
};

TEST_F(BadInput, AnOpThatIsUndefinedForTheTypeIsRefusedByEveryReduction) {
  for (const Form form : all_forms) {
    for (MPI_Op op : {MPI_BAND, MPI_MINLOC, MPI_REPLACE, MPI_NO_OP, MPI_OP_NULL}) {
      EXPECT_CLASS(IN_FORM(form, Reduce, reduce, in, out, 1, MPI_FLOAT, op, 0, world), MPI_ERR_OP);
      EXPECT_CLASS(IN_FORM(form, Allreduce, allreduce, in, out, 1, MPI_FLOAT, op, world),
                   MPI_ERR_OP);
      EXPECT_CLASS(IN_FORM(form, Scan, scan, in, out, 1, MPI_FLOAT, op, world), MPI_ERR_OP);
      EXPECT_CLASS(IN_FORM(form, Exscan, exscan, in, out, 1, MPI_FLOAT, op, world), MPI_ERR_OP);
      EXPECT_CLASS(
          IN_FORM(form, Reduce_scatter, reduce_scatter, in, out, ones.data(), MPI_FLOAT, op, world),
          MPI_ERR_OP);
    }
  }
  EXPECT_OK(MPI_Barrier(world));
}

TEST_F(BadInput, AliasedBuffersAreRefused) {
  MPI_Comm self = MPI_COMM_SELF;
  for (const Form form : all_forms) {
    for (const int code : {
             IN_FORM(form, Allreduce, allreduce, in, in, 1, MPI_INT, MPI_SUM, world),
             IN_FORM(form, Allreduce, allreduce, in, in + 1, 2, MPI_INT, MPI_SUM, world),
             IN_FORM(form, Scan, scan, in, in, 1, MPI_INT, MPI_SUM, world),
             IN_FORM(form, Reduce_scatter_block, reduce_scatter_block, in, in, 1, MPI_INT, MPI_SUM,
                     world),
             IN_FORM(form, Allgather, allgather, in, 1, MPI_INT, in, 1, MPI_INT, world),
             IN_FORM(form, Alltoall, alltoall, in, 1, MPI_INT, in, 1, MPI_INT, world),
             IN_FORM(form, Allgatherv, allgatherv, in, 1, MPI_INT, in, ones.data(), zeros.data(),
                     MPI_INT, world),
             IN_FORM(form, Alltoallv, alltoallv, in, ones.data(), zeros.data(), MPI_INT, in,
                     ones.data(), zeros.data(), MPI_INT, world),
             IN_FORM(form, Reduce, reduce, in, in, 1, MPI_INT, MPI_SUM, 0, self),
             IN_FORM(form, Gather, gather, in, 1, MPI_INT, in, 1, MPI_INT, 0, self),
             IN_FORM(form, Scatter, scatter, in, 1, MPI_INT, in, 1, MPI_INT, 0, self),
         })
      EXPECT_CLASS(code, MPI_ERR_BUFFER);
  }
  EXPECT_OK(MPI_Allreduce(in, in, 0, MPI_INT, MPI_SUM, world));
  EXPECT_OK(MPI_Alltoallv(in, ones.data(), zeros.data(), MPI_INT, in, ones.data(), ones.data(),
                          MPI_INT, self));
}

TEST_F(BadInput, EachArgumentGivesItsOwnClass) {
  const std::vector<int> negative(world_size(), -1);
  for (const Form form : all_forms) {
    EXPECT_CLASS(IN_FORM(form, Barrier, barrier, MPI_COMM_NULL), MPI_ERR_COMM);
    EXPECT_CLASS(IN_FORM(form, Bcast, bcast, in, 1, MPI_INT, world_size(), world), MPI_ERR_ROOT);
    EXPECT_CLASS(IN_FORM(form, Bcast, bcast, in, 1, MPI_INT, MPI_ROOT, world), MPI_ERR_ROOT);
    EXPECT_CLASS(IN_FORM(form, Bcast, bcast, in, -1, MPI_INT, 0, world), MPI_ERR_COUNT);
    EXPECT_CLASS(IN_FORM(form, Bcast, bcast, in, 1, MPI_DATATYPE_NULL, 0, world), MPI_ERR_TYPE);
    EXPECT_CLASS(IN_FORM(form, Bcast, bcast, nullptr, 1, MPI_INT, 0, world), MPI_ERR_BUFFER);
    EXPECT_CLASS(IN_FORM(form, Allreduce, allreduce, in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, world),
                 MPI_ERR_BUFFER);
    EXPECT_CLASS(IN_FORM(form, Allgatherv, allgatherv, in, 1, MPI_INT, out, negative.data(),
                         zeros.data(), MPI_INT, world),
                 MPI_ERR_COUNT);
    EXPECT_CLASS(IN_FORM(form, Allgatherv, allgatherv, in, 1, MPI_INT, out, ones.data(), nullptr,
                         MPI_INT, world),
                 MPI_ERR_ARG);
    EXPECT_CLASS(IN_FORM(form, Allgatherv, allgatherv, in, 1, MPI_INT, nullptr, ones.data(),
                         ones.data(), MPI_INT, world),
                 MPI_ERR_BUFFER);
    EXPECT_CLASS(IN_FORM(form, Neighbor_allgather, neighbor_allgather, in, 1, MPI_INT, out, 1,
                         MPI_INT, world),
                 MPI_ERR_TOPOLOGY);
  }
  const std::string message =
      message_of(MPI_Reduce_scatter(in, out, negative.data(), MPI_INT, MPI_SUM, world));
  EXPECT_NE(message.find("recvcounts[0] is -1"), std::string::npos) << message;
}

// Only the last rank's room is short. Integers itself checks that nothing is written past the end.
void check_short_room(Form form, int sent, int short_room) {
  const int last = world_size() - 1;
  const bool is_short = world_rank() == last;
  const int room = is_short ? short_room : sent;
  const int expected = is_short ? MPI_ERR_TRUNCATE : MPI_SUCCESS;
  MPI_Comm world = MPI_COMM_WORLD;
  Integers source(Style::plain, sent * world_size());
  Integers one(Style::plain, room);
  Integers all(Style::plain, room * world_size());
  void* const in = source.address();
  if (world_size() > 1) {
    EXPECT_CLASS(IN_FORM(form, Bcast, bcast, one.address(), room, MPI_INT, 0, world), expected);
  }
  EXPECT_CLASS(
      IN_FORM(form, Scatter, scatter, in, sent, MPI_INT, one.address(), room, MPI_INT, 0, world),
      expected);
  EXPECT_CLASS(
      IN_FORM(form, Gather, gather, in, sent, MPI_INT, all.address(), room, MPI_INT, last, world),
      expected);
  EXPECT_CLASS(
      IN_FORM(form, Allgather, allgather, in, sent, MPI_INT, all.address(), room, MPI_INT, world),
      expected);
  EXPECT_CLASS(
      IN_FORM(form, Alltoall, alltoall, in, sent, MPI_INT, all.address(), room, MPI_INT, world),
      expected);
}

TEST_F(BadInput, AReceiveBufferThatIsTooSmallIsReportedAndNeverOverrun) {
  for (const Form form : all_forms) check_short_room(form, 4, 3);
  check_short_room(Form::blocking, 4, 0);
  check_short_room(Form::blocking, 20000, 19999);
  check_short_room(Form::nonblocking, 20000, 2);
}

}  // namespace
}  // namespace plumb::test
