#include <cstdint>

#include "tests/mpi/datatype/types.hpp"

namespace plumb::test {
namespace {

// x -> scale * x + shift. Composing these is associative but not commutative.
struct alignas(16) Affine {
  uint32_t scale;
  uint32_t unused;
  uint32_t shift;
};

Affine composed(const Affine& first, const Affine& second) {
  return {first.scale * second.scale, 0, first.shift * second.scale + second.shift};
}

// It assigns whole structs, and asks MPI about the type.
void compose(void* in, void* inout, int* count, MPI_Datatype* type) {
  MPI_Aint lb = 0, extent = 0;
  EXPECT_OK(MPI_Type_get_extent(*type, &lb, &extent));
  EXPECT_EQ((reinterpret_cast<uintptr_t>(in) | reinterpret_cast<uintptr_t>(inout)) % 16, 0U);
  const MPI_Aint step = extent / static_cast<MPI_Aint>(sizeof(Affine));
  for (MPI_Aint index = 0; index != *count * step; index += step) {
    Affine& result = static_cast<Affine*>(inout)[index];
    result = composed(static_cast<Affine*>(in)[index], result);
  }
}

Affine affine_of(int rank, int index) {
  return {static_cast<uint32_t>(2 * rank + 3), 0, static_cast<uint32_t>(index + rank)};
}

// `step` is the type's extent, in structs.
void expect_composition(Type type, int step) {
  constexpr int count = 5000;
  std::vector<Affine> mine(count * std::abs(step)), result(mine.size());
  const int origin = step < 0 ? -step * (count - 1) : 0;
  for (int index = 0; index < count; ++index)
    mine[origin + index * step] = affine_of(world_rank(), index);
  MPI_Op op;
  MPI_Request request;
  EXPECT_OK(MPI_Op_create(compose, 0, &op));
  EXPECT_OK(
      MPI_Iallreduce(&mine[origin], &result[origin], count, type, op, MPI_COMM_WORLD, &request));
  EXPECT_OK(MPI_Op_free(&op));
  EXPECT_OK(MPI_Type_free(type.out()));
  EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
  for (int index = 0; index < count; ++index) {
    Affine expected = affine_of(0, index);
    for (int rank = 1; rank < world_size(); ++rank)
      expected = composed(expected, affine_of(rank, index));
    ASSERT_EQ(result[origin + index * step].shift, expected.shift);
  }
}

TEST(Op, AUserFunctionSeesAlignedElementsInTheirLayoutAndALiveType) {
  const Type members = vector_of(2, 1, 2, MPI_UINT32_T);
  expect_composition(contiguous(sizeof(Affine), MPI_BYTE), 1);
  expect_composition(resized(members, 0, sizeof(Affine)), 1);
  expect_composition(resized(members, 0, 3 * sizeof(Affine)), 3);
  expect_composition(resized(members, sizeof(Affine), -MPI_Aint{sizeof(Affine)}), -1);
}

TEST(Op, ReduceLocalPutsTheInputOnTheLeft) {
  MPI_Op op;
  int commutes = -1;
  EXPECT_OK(MPI_Op_create(compose, 0, &op));
  EXPECT_OK(MPI_Op_commutative(op, &commutes));
  EXPECT_EQ(commutes, 0);
  Affine in{2, 0, 1}, inout{10, 0, 5};
  EXPECT_OK(MPI_Reduce_local(&in, &inout, 1, contiguous(sizeof in, MPI_BYTE), op));
  EXPECT_EQ(inout.shift, 15U);
  EXPECT_OK(MPI_Op_free(&op));
  EXPECT_EQ(op, MPI_OP_NULL);
}

TEST(Op, PredefinedOpsReachThroughGapsAndPadding) {
  std::vector<std::pair<double, int>> in(1000, {1, 7}), inout(1000, {1, 9});
  inout[500] = {0, 8};
  EXPECT_OK(MPI_Reduce_local(in.data(), inout.data(), 1000, MPI_DOUBLE_INT, MPI_MINLOC));
  EXPECT_EQ(inout[500].second, 8);
  EXPECT_EQ(inout[999].second, 7);
  int addends[] = {1, 2, 3}, sums[] = {10, 20, 30};
  EXPECT_OK(MPI_Reduce_local(addends, sums, 1, vector_of(2, 1, 2, MPI_INT), MPI_SUM));
  EXPECT_EQ(std::vector(sums, sums + 3), (std::vector{11, 20, 33}));
}

TEST(Op, AnOpThatIsUndefinedForTheTypeIsRefused) {
  long double in[2] = {}, inout[2] = {};
  const auto reduce = [&](MPI_Datatype type, MPI_Op op) {
    return MPI_Reduce_local(in, inout, 1, type, op);
  };
  EXPECT_OK(reduce(MPI_CHAR, MPI_SUM));
  EXPECT_OK(reduce(MPI_BYTE, MPI_MAX));
  EXPECT_OK(reduce(MPI_C_BOOL, MPI_LXOR));
  EXPECT_OK(reduce(contiguous(0, MPI_INT), MPI_SUM));
  EXPECT_CLASS(reduce(MPI_DOUBLE, MPI_BAND), MPI_ERR_OP);
  EXPECT_CLASS(reduce(MPI_C_BOOL, MPI_SUM), MPI_ERR_OP);
  EXPECT_CLASS(reduce(MPI_INT, MPI_MINLOC), MPI_ERR_OP);
  EXPECT_CLASS(reduce(MPI_2INT, MPI_SUM), MPI_ERR_OP);
  EXPECT_CLASS(reduce(MPI_C_DOUBLE_COMPLEX, MPI_MAX), MPI_ERR_OP);
  EXPECT_CLASS(reduce(MPI_INT, MPI_REPLACE), MPI_ERR_OP);
  EXPECT_CLASS(reduce(struct_of({{1, 0, MPI_INT}, {1, 4, MPI_FLOAT}}), MPI_SUM), MPI_ERR_OP);
  MPI_Op op = MPI_SUM;
  EXPECT_CLASS(MPI_Op_free(&op), MPI_ERR_OP);
  EXPECT_CLASS(MPI_Op_create(nullptr, 1, &op), MPI_ERR_ARG);
}

}  // namespace
}  // namespace plumb::test
