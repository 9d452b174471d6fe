#include <array>
#include <climits>
#include <numeric>

#include "tests/mpi/datatype/types.hpp"

namespace plumb::test {
namespace {

using Ints = std::vector<int>;
// Size, lower bound, extent, true lower bound and true extent.
using Measures = std::array<MPI_Count, 5>;

Measures measures_of(MPI_Datatype type) {
  Measures wide{};
  EXPECT_OK(MPI_Type_size_x(type, &wide[0]));
  EXPECT_OK(MPI_Type_get_extent_x(type, &wide[1], &wide[2]));
  EXPECT_OK(MPI_Type_get_true_extent_x(type, &wide[3], &wide[4]));
  int size = 0;
  MPI_Aint narrow[4] = {};
  EXPECT_OK(MPI_Type_size(type, &size));
  EXPECT_OK(MPI_Type_get_extent(type, &narrow[0], &narrow[1]));
  EXPECT_OK(MPI_Type_get_true_extent(type, &narrow[2], &narrow[3]));
  EXPECT_EQ(size, wide[0] > INT_MAX ? MPI_UNDEFINED : wide[0]);
  EXPECT_TRUE(std::equal(narrow, narrow + 4, &wide[1]));
  return wide;
}

// The indices of the ints that a type selects.
Ints selected(MPI_Datatype type, int count = 1) {
  Ints memory(1000);
  std::iota(memory.begin(), memory.end(), -500);
  int bytes = 0, position = 0;
  EXPECT_OK(MPI_Pack_size(count, type, MPI_COMM_WORLD, &bytes));
  Ints packed(bytes / sizeof(int));
  EXPECT_OK(MPI_Pack(&memory[500], count, type, packed.data(), bytes, &position, MPI_COMM_WORLD));
  EXPECT_EQ(position, bytes);
  return packed;
}

void expect_contents(MPI_Datatype type, int combiner, const Ints& integers,
                     const std::vector<MPI_Aint>& addresses) {
  int counts[3] = {}, its_combiner = -1;
  EXPECT_OK(MPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &its_combiner));
  EXPECT_EQ(its_combiner, combiner);
  Ints its_integers(counts[0]);
  std::vector<MPI_Aint> its_addresses(counts[1]);
  std::vector<MPI_Datatype> types(counts[2]);
  EXPECT_OK(MPI_Type_get_contents(type, counts[0], counts[1], counts[2], its_integers.data(),
                                  its_addresses.data(), types.data()));
  EXPECT_EQ(its_integers, integers);
  EXPECT_EQ(its_addresses, addresses);
  for (MPI_Datatype old : types) EXPECT_EQ(old, MPI_INT);
}

TEST(Datatype, PredefinedTypesHaveTheirNamesAndTheirCLayouts) {
  EXPECT_EQ(measures_of(MPI_LONG_DOUBLE), (Measures{16, 0, 16, 0, 16}));
  EXPECT_EQ(measures_of(MPI_SHORT_INT), (Measures{6, 0, 8, 0, 8}));
  EXPECT_EQ(measures_of(MPI_DOUBLE_INT), (Measures{12, 0, 16, 0, 12}));
  EXPECT_EQ(measures_of(MPI_LONG_DOUBLE_INT), (Measures{20, 0, 32, 0, 20}));
  EXPECT_EQ(measures_of(MPI_2DOUBLE_PRECISION), (Measures{16, 0, 16, 0, 16}));
  char name[MPI_MAX_OBJECT_NAME];
  int length = 0;
  EXPECT_OK(MPI_Type_get_name(MPI_2INT, name, &length));
  EXPECT_STREQ(name, "MPI_2INT");
}

TEST(Datatype, EachConstructorSelectsItsElementsAndRemembersItsArguments) {
  const int lengths[] = {2, 0, 1}, places[] = {4, 90, -1};
  const MPI_Aint bytes[] = {16, 360, -4};
  EXPECT_EQ(selected(contiguous(2, MPI_INT), 2), (Ints{0, 1, 2, 3}));
  expect_contents(contiguous(2, MPI_INT), MPI_COMBINER_CONTIGUOUS, {2}, {});
  EXPECT_EQ(selected(vector_of(2, 2, -3, MPI_INT), 2), (Ints{0, 1, -3, -2, 5, 6, 2, 3}));
  expect_contents(vector_of(2, 2, -3, MPI_INT), MPI_COMBINER_VECTOR, {2, 2, -3}, {});
  EXPECT_EQ(selected(resized(MPI_INT, 8, -12), 3), (Ints{0, -3, -6}));
  expect_contents(resized(MPI_INT, 8, -12), MPI_COMBINER_RESIZED, {}, {8, -12});

  Type hvector, indexed, hindexed, block, hblock, duplicate;
  EXPECT_OK(MPI_Type_create_hvector(2, 1, 12, MPI_INT, hvector.out()));
  EXPECT_EQ(selected(hvector, 2), (Ints{0, 3, 4, 7}));
  expect_contents(hvector, MPI_COMBINER_HVECTOR, {2, 1}, {12});
  EXPECT_OK(MPI_Type_indexed(3, lengths, places, MPI_INT, indexed.out()));
  EXPECT_EQ(selected(indexed, 2), (Ints{4, 5, -1, 11, 12, 6}));
  expect_contents(indexed, MPI_COMBINER_INDEXED, {3, 2, 0, 1, 4, 90, -1}, {});
  EXPECT_OK(MPI_Type_create_hindexed(3, lengths, bytes, MPI_INT, hindexed.out()));
  EXPECT_EQ(selected(hindexed, 2), selected(indexed, 2));
  expect_contents(hindexed, MPI_COMBINER_HINDEXED, {3, 2, 0, 1}, {16, 360, -4});
  EXPECT_OK(MPI_Type_create_indexed_block(3, 2, places, MPI_INT, block.out()));
  EXPECT_EQ(selected(block), (Ints{4, 5, 90, 91, -1, 0}));
  expect_contents(block, MPI_COMBINER_INDEXED_BLOCK, {3, 2, 4, 90, -1}, {});
  EXPECT_OK(MPI_Type_create_hindexed_block(3, 2, bytes, MPI_INT, hblock.out()));
  EXPECT_EQ(selected(hblock), selected(block));
  expect_contents(hblock, MPI_COMBINER_HINDEXED_BLOCK, {3, 2}, {16, 360, -4});
  EXPECT_OK(MPI_Type_dup(MPI_INT, duplicate.out()));
  expect_contents(duplicate, MPI_COMBINER_DUP, {}, {});
  const Type record = struct_of({{1, 8, MPI_INT}, {2, 0, MPI_INT}});
  EXPECT_EQ(selected(record), (Ints{2, 0, 1}));
  expect_contents(record, MPI_COMBINER_STRUCT, {2, 1, 2}, {8, 0});
}

TEST(Datatype, ContentsOutliveTheTypesThatTheApplicationFreed) {
  const Type outer = contiguous(2, vector_of(2, 1, 2, MPI_INT));
  int count = 0;
  Type inner;
  EXPECT_CLASS(MPI_Type_get_contents(outer, 0, 0, 1, &count, nullptr, inner.out()), MPI_ERR_ARG);
  EXPECT_OK(MPI_Type_get_contents(outer, 1, 0, 1, &count, nullptr, inner.out()));
  expect_contents(inner, MPI_COMBINER_VECTOR, {2, 1, 2}, {});
  EXPECT_EQ(selected(inner), (Ints{0, 2}));
}

TEST(Datatype, ExtentsArePaddedUnlessABoundIsMarkedAndMarksAreSticky) {
  EXPECT_EQ(measures_of(struct_of({{1, 0, MPI_DOUBLE}, {1, 8, MPI_CHAR}})),
            (Measures{9, 0, 16, 0, 9}));
  EXPECT_EQ(measures_of(struct_of({{1, 0, MPI_C_FLOAT_COMPLEX}, {1, 8, MPI_CHAR}})),
            (Measures{9, 0, 12, 0, 9}));
#ifdef MPI_LB
  const Type marked = struct_of({{1, -3, MPI_LB}, {1, 0, MPI_INT}, {1, 6, MPI_UB}});
#else
  const Type marked = resized(MPI_INT, -3, 9);
#endif
  EXPECT_EQ(measures_of(marked), (Measures{4, -3, 9, 0, 4}));
  EXPECT_EQ(measures_of(contiguous(2, marked)), (Measures{8, -3, 18, 0, 13}));
  EXPECT_EQ(measures_of(struct_of({{1, 0, marked}, {1, 40, MPI_INT}, {1, -40, MPI_INT}})),
            (Measures{12, -3, 9, -40, 84}));
  EXPECT_EQ(measures_of(contiguous(3, resized(MPI_INT, 6, -9))), (Measures{12, -12, 9, -18, 22}));
}

TEST(Datatype, EmptyPartsHaveNoSayInTheBounds) {
  const Type empty = contiguous(0, MPI_INT);
  EXPECT_EQ(measures_of(empty), Measures{});
  EXPECT_EQ(measures_of(struct_of({})), Measures{});
  EXPECT_EQ(measures_of(struct_of({{0, -64, MPI_DOUBLE}, {1, 4, MPI_INT}, {5, 64, empty}})),
            (Measures{4, 4, 4, 4, 4}));
  EXPECT_EQ(measures_of(contiguous(3, resized(empty, 0, 8))), (Measures{0, 0, 24, 0, 0}));
}

TEST(Datatype, ASubarraySpansItsWholeArrayInEitherOrder) {
  const int sizes[] = {3, 4}, subsizes[] = {2, 2}, starts[] = {1, 2}, outside[] = {2, 0};
  Type by_rows, by_columns, wrong;
  EXPECT_OK(
      MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_C, MPI_INT, by_rows.out()));
  EXPECT_EQ(selected(by_rows), (Ints{6, 7, 10, 11}));
  EXPECT_EQ(measures_of(by_rows), (Measures{16, 0, 48, 24, 24}));
  expect_contents(by_rows, MPI_COMBINER_SUBARRAY, {2, 3, 4, 2, 2, 1, 2, MPI_ORDER_C}, {});
  EXPECT_OK(MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_FORTRAN, MPI_INT,
                                     by_columns.out()));
  EXPECT_EQ(selected(by_columns), (Ints{7, 8, 10, 11}));
  EXPECT_CLASS(
      MPI_Type_create_subarray(2, sizes, subsizes, outside, MPI_ORDER_C, MPI_INT, wrong.out()),
      MPI_ERR_ARG);
}

TEST(Datatype, ADistributedArrayGivesEachElementToItsOwner) {
  const int sizes[] = {5, 11, 2}, grid[] = {4, 3, 1};
  const int kinds[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
  const int blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 2, 0};
  for (const int order : {MPI_ORDER_C, MPI_ORDER_FORTRAN}) {
    for (int rank = 0; rank < 12; ++rank) {
      Ints owned;
      for (int index = 0; index < 110; ++index) {
        const int row = order == MPI_ORDER_C ? index / 22 : index % 5;
        const int column = (order == MPI_ORDER_C ? index / 2 : index / 5) % 11;
        if (row / 2 * 3 + column / 2 % 3 == rank) owned.push_back(index);
      }
      Type share;
      EXPECT_OK(MPI_Type_create_darray(12, rank, 3, sizes, kinds, blocks, grid, order, MPI_INT,
                                       share.out()));
      EXPECT_EQ(selected(share), owned);
      EXPECT_EQ(measures_of(share)[2], 440);
    }
  }
  Type wrong;
  EXPECT_CLASS(MPI_Type_create_darray(11, 0, 3, sizes, kinds, blocks, grid, MPI_ORDER_C, MPI_INT,
                                      wrong.out()),
               MPI_ERR_ARG);
}

TEST(Datatype, FortranKindsArePermanentAndMadeOnce) {
  MPI_Datatype real, again, complex, integer, matched;
  EXPECT_OK(MPI_Type_create_f90_real(7, MPI_UNDEFINED, &real));
  EXPECT_OK(MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again));
  EXPECT_OK(MPI_Type_create_f90_complex(6, 30, &complex));
  EXPECT_OK(MPI_Type_create_f90_integer(3, &integer));
  EXPECT_EQ(real, again);
  EXPECT_EQ(measures_of(real)[0], 8);
  EXPECT_EQ(measures_of(complex)[0], 8);
  EXPECT_EQ(measures_of(integer)[0], 2);
  expect_contents(real, MPI_COMBINER_F90_REAL, {7, MPI_UNDEFINED}, {});
  double in = 1, inout = 2;
  EXPECT_OK(MPI_Reduce_local(&in, &inout, 1, real, MPI_SUM));
  EXPECT_EQ(inout, 3);
  EXPECT_CLASS(MPI_Type_free(&real), MPI_ERR_TYPE);
  EXPECT_CLASS(MPI_Type_create_f90_real(99, 1, &real), MPI_ERR_ARG);
  EXPECT_OK(MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &matched));
  EXPECT_EQ(matched, MPI_REAL8);
  EXPECT_CLASS(MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 3, &matched), MPI_ERR_ARG);
}

TEST(Datatype, HugeTypesAreMeasuredAndOverflowingOnesRefused) {
  const Type wide = vector_of(INT_MAX, 1, 2, MPI_BYTE);
  const Type huge = contiguous(1 << 30, wide);
  EXPECT_EQ(measures_of(huge)[0], MPI_Count{INT_MAX} << 30);
  Type wrong;
  EXPECT_CLASS(MPI_Type_contiguous(8, huge, wrong.out()), MPI_ERR_COUNT);
  EXPECT_CLASS(MPI_Type_create_hvector(3, 1, LONG_MAX, MPI_INT, wrong.out()), MPI_ERR_COUNT);
  EXPECT_CLASS(MPI_Type_create_resized(MPI_INT, LONG_MAX, 1, wrong.out()), MPI_ERR_COUNT);
  int size = 0;
  EXPECT_OK(MPI_Pack_size(1, wide, MPI_COMM_WORLD, &size));
  EXPECT_EQ(size, INT_MAX);
  EXPECT_OK(MPI_Pack_size(2, wide, MPI_COMM_WORLD, &size));
  EXPECT_EQ(size, MPI_UNDEFINED);
  // The product is 0 in its low 32 bits, and overflows 64.
  EXPECT_OK(MPI_Pack_size(1 << 30, huge, MPI_COMM_WORLD, &size));
  EXPECT_EQ(size, MPI_UNDEFINED);
  EXPECT_CLASS(MPI_Send(&size, 100, huge, 0, 0, MPI_COMM_SELF), MPI_ERR_COUNT);
}

TEST(Datatype, NestingWorksToTheStatedDepthAndNoFurther) {
  Type deep = contiguous(1, MPI_INT);
  for (int depth = 2; depth <= 1024; ++depth) deep = struct_of({{1, 4, MPI_FLOAT}, {1, 0, deep}});
  Ints expected(1024, 1);
  expected.back() = 0;
  EXPECT_EQ(selected(deep), expected);
  Type wrong;
  EXPECT_CLASS(MPI_Type_contiguous(1, deep, wrong.out()), MPI_ERR_TYPE);
  EXPECT_CLASS(MPI_Type_dup(deep, wrong.out()), MPI_ERR_TYPE);
}

TEST(Datatype, BadArgumentsRaiseTheirClasses) {
  Type type;
  const int negative = -1, zero = 0;
  EXPECT_CLASS(MPI_Type_contiguous(-1, MPI_INT, type.out()), MPI_ERR_COUNT);
  EXPECT_CLASS(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, type.out()), MPI_ERR_TYPE);
  EXPECT_CLASS(MPI_Type_vector(1, -1, 1, MPI_INT, type.out()), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Type_indexed(1, &negative, &zero, MPI_INT, type.out()), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Type_indexed(1, &zero, nullptr, MPI_INT, type.out()), MPI_ERR_ARG);
  MPI_Datatype predefined = MPI_INT;
  EXPECT_CLASS(MPI_Type_free(&predefined), MPI_ERR_TYPE);
  EXPECT_OK(MPI_Type_contiguous(1, MPI_INT, type.out()));
  EXPECT_CLASS(MPI_Send(&zero, 1, *type.out(), 0, 0, MPI_COMM_SELF), MPI_ERR_TYPE);
  EXPECT_CLASS(MPI_Send(nullptr, 1, MPI_INT, 0, 0, MPI_COMM_SELF), MPI_ERR_BUFFER);
}

}  // namespace
}  // namespace plumb::test
