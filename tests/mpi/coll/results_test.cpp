#include <cmath>
#include <cstring>

#include "tests/mpi/coll/scenario.hpp"

namespace plumb::test {
namespace {

// Neighbouring ranks, and the two sides of one rank, get different styles.
Style style_in_turn(int turn) { return static_cast<Style>((world_rank() + turn) % 6); }

// The first two ranks, or the first one of two, against the rest.
class TwoGroups {
 public:
  TwoGroups() {
    const int boundary = std::min(2, world_size() - 1);
    is_lower = world_rank() < boundary;
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, is_lower, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, is_lower ? boundary : 0, 5, &comm);
    MPI_Comm_free(&half);
  }
  ~TwoGroups() { MPI_Comm_free(&comm); }

  MPI_Comm comm = MPI_COMM_NULL;
  bool is_lower;
};

TEST(SmallCollectives, AreRightInEveryFormWithAndWithoutInPlace) {
  for (const Form form : all_forms)
    for (const bool in_place : {false, true})
      check_every_collective({.form = form, .in_place = in_place});
}

TEST(SmallCollectives, AcceptRanksWithNothingToSend) {
  for (const Form form : all_forms)
    check_every_collective({.form = form, .receive = style_in_turn(0), .length = 0});
}

TEST(SmallCollectives, MatchEqualSignaturesWithDifferentLayoutsAndBounds) {
  for (int turn = 0; turn < 12; ++turn)
    check_every_collective({.form = all_forms[turn % 4],
                            .send = style_in_turn(turn + 2),
                            .receive = style_in_turn(turn),
                            .length = turn % 5 == 0 ? 70 : 4,
                            .in_place = turn >= 6});
}

TEST(SmallCollectives, ReachFarPastThirtyTwoBitOffsets) {
  for (const Form form : all_forms)
    check_every_collective({.form = form,
                            .send = Style::far,
                            .receive = Style::far,
                            .in_place = form == Form::persistent});
}

TEST(SmallCollectives, CrossAnIntercommunicatorBothWays) {
  if (world_size() == 1) return;
  const TwoGroups groups;
  for (int turn = 0; turn < 8; ++turn)
    check_every_collective({.comm = groups.comm,
                            .form = all_forms[turn / 2],
                            .send = style_in_turn(turn),
                            .receive = style_in_turn(turn + 1),
                            .length = turn % 3 * 22,
                            .has_root = groups.is_lower == (turn % 2 == 0)});
}

TEST(LargeCollectives, AreRightWhetherOrNotEveryBufferIsContiguous) {
  check_every_collective({.length = 18002});
  check_every_collective({.form = Form::nonblocking,
                          .receive = world_rank() == 1 ? Style::backward : Style::pairs,
                          .length = 18002,
                          .in_place = true});
}

// Decimal digits in a row: associative, and not commutative.
void append_digits(void* left, void* right, int* count, MPI_Datatype*) {
  for (int index = 0; index < *count; ++index) {
    int& digits = static_cast<int*>(right)[index];
    int scale = 10;
    while (scale <= digits) scale *= 10;
    digits += static_cast<int*>(left)[index] * scale;
  }
}

int digits_up_to(int last) { return last == 0 ? 0 : 10 * digits_up_to(last - 1) + last; }

void check_rank_order(MPI_Comm comm, Form form, int count, MPI_Op op) {
  int rank = 0;
  int size = 0;
  int inter = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_test_inter(comm, &inter);
  (inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &size);
  const std::vector<int> mine(count * size, rank + 1);
  std::vector<int> result(count);
  const auto expect_digits = [&](int last) {
    EXPECT_EQ(std::exchange(result, std::vector<int>(count)),
              std::vector<int>(count, digits_up_to(last)));
  };
  EXPECT_OK(
      IN_FORM(form, Allreduce, allreduce, mine.data(), result.data(), count, MPI_INT, op, comm));
  expect_digits(size);
  if (inter) return;
  EXPECT_OK(IN_FORM(form, Reduce, reduce, mine.data(), result.data(), count, MPI_INT, op, size / 2,
                    comm));
  expect_digits(rank == size / 2 ? size : 0);
  EXPECT_OK(IN_FORM(form, Reduce_scatter_block, reduce_scatter_block, mine.data(), result.data(),
                    count, MPI_INT, op, comm));
  expect_digits(size);
  EXPECT_OK(IN_FORM(form, Scan, scan, mine.data(), result.data(), count, MPI_INT, op, comm));
  expect_digits(rank + 1);
  EXPECT_OK(IN_FORM(form, Exscan, exscan, mine.data(), rank == 0 ? nullptr : result.data(), count,
                    MPI_INT, op, comm));
  expect_digits(rank);
}

TEST(SmallCollectives, KeepRankOrderForAnOpThatDoesNotCommute) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(append_digits, 0, &op);
  for (const Form form : all_forms)
    check_rank_order(MPI_COMM_WORLD, form, form == Form::nonblocking ? 1100 : 3, op);
  if (world_size() > 1) check_rank_order(TwoGroups().comm, Form::blocking, 3, op);
  MPI_Op_free(&op);
}

TEST(FloatingPoint, SumsHaveTheSameBitsOnEveryRankAndInEveryRun) {
  const bool reproducible = std::getenv("PLUMB_REPRODUCIBLE") != nullptr;
  constexpr int period = 61;
  std::vector<double> reference;
  for (const int count : {period, 40 * period, 2400 * period}) {
    std::vector<double> mine(count);
    std::vector<double> first(count);
    std::vector<double> second(count);
    for (int index = 0; index < count; ++index)
      mine[index] =
          std::ldexp(1.0 / (3 + world_rank()), (index % period * 7 + world_rank() * 13) % 40);
    MPI_Allreduce(mine.data(), first.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(mine.data(), second.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(second.data(), count, MPI_DOUBLE, world_size() - 1, MPI_COMM_WORLD);
    EXPECT_TRUE(first == second) << count;
    if (reference.empty()) reference = first;
    for (int index = 0; reproducible && index < count; ++index)
      ASSERT_EQ(first[index], reference[index % period]) << index << " of " << count;
  }
}

}  // namespace
}  // namespace plumb::test
