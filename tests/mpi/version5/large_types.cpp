#include "tests/mpi/version5/blocks.hpp"

namespace plumb::test {
namespace {

using Counts = std::vector<MPI_Count>;
constexpr MPI_Count big = huge_count;

// Its size, extent and true lower bound, and then the large counts that decoding gives. Frees it.
Counts facts_of(int code, MPI_Datatype& type) {
  EXPECT_OK(code);
  Counts facts(3);
  MPI_Count unused = 0;
  EXPECT_OK(MPI_Type_size_c(type, &facts[0]));
  EXPECT_OK(MPI_Type_get_extent_c(type, &unused, &facts[1]));
  EXPECT_OK(MPI_Type_get_true_extent_c(type, &facts[2], &unused));
  MPI_Count integers = 0, addresses = 0, large = 0, types = 0;
  int combiner = 0;
  EXPECT_OK(MPI_Type_get_envelope_c(type, &integers, &addresses, &large, &types, &combiner));
  facts.resize(3 + large);
  std::vector<int> narrow(integers);
  std::vector<MPI_Datatype> parts(types);
  EXPECT_OK(MPI_Type_get_contents_c(type, integers, addresses, large, types, narrow.data(), nullptr,
                                    &facts[3], parts.data()));
  int count = 0;
  EXPECT_CLASS(MPI_Type_get_envelope(type, &count, &count, &count, &combiner), MPI_ERR_TYPE);
  MPI_Type_free(&type);
  return facts;
}

TEST(LargeTypes, HaveWideSizesAndDecodeAsTheyWereMade) {
  MPI_Datatype made = MPI_DATATYPE_NULL;
  MPI_Datatype pair = MPI_INT16_T;
  const MPI_Count lengths[] = {big};
  const MPI_Count twice[] = {2 * big};
  EXPECT_EQ(facts_of(MPI_Type_contiguous_c(big, pair, &made), made),
            (Counts{2 * big, 2 * big, 0, big}));
  EXPECT_EQ(facts_of(MPI_Type_vector_c(big, 1, 2, pair, &made), made),
            (Counts{2 * big, 4 * big - 2, 0, big, 1, 2}));
  EXPECT_EQ(facts_of(MPI_Type_create_hvector_c(2, 1, big, pair, &made), made),
            (Counts{4, big + 2, 0, 2, 1, big}));
  EXPECT_EQ(facts_of(MPI_Type_indexed_c(1, lengths, twice, pair, &made), made),
            (Counts{2 * big, 2 * big, 4 * big, 1, big, 2 * big}));
  EXPECT_EQ(facts_of(MPI_Type_create_hindexed_c(1, lengths, twice, pair, &made), made),
            (Counts{2 * big, 2 * big, 2 * big, 1, big, 2 * big}));
  EXPECT_EQ(facts_of(MPI_Type_create_indexed_block_c(1, big, twice, pair, &made), made),
            (Counts{2 * big, 2 * big, 4 * big, 1, big, 2 * big}));
  EXPECT_EQ(facts_of(MPI_Type_create_hindexed_block_c(1, big, twice, pair, &made), made),
            (Counts{2 * big, 2 * big, 2 * big, 1, big, 2 * big}));
  EXPECT_EQ(facts_of(MPI_Type_create_struct_c(1, lengths, twice, &pair, &made), made),
            (Counts{2 * big, 2 * big, 2 * big, 1, big, 2 * big}));
  EXPECT_EQ(facts_of(MPI_Type_create_resized_c(pair, -1, big, &made), made),
            (Counts{2, big, 0, -1, big}));
  EXPECT_EQ(
      facts_of(MPI_Type_create_subarray_c(1, twice, lengths, lengths, MPI_ORDER_C, pair, &made),
               made),
      (Counts{2 * big, 4 * big, 2 * big, 2 * big, big, big}));
  const int block = MPI_DISTRIBUTE_BLOCK, usual = MPI_DISTRIBUTE_DFLT_DARG, processes = 2;
  EXPECT_EQ(facts_of(MPI_Type_create_darray_c(2, 1, 1, twice, &block, &usual, &processes,
                                              MPI_ORDER_C, pair, &made),
                     made),
            (Counts{2 * big, 4 * big, 2 * big, 2 * big}));
}

TEST(LargeTypes, ArePackedAtWidePositions) {
  const char* external = "external32";
  MPI_Count size = 0;
  EXPECT_OK(MPI_Pack_size_c(big, MPI_INT, MPI_COMM_SELF, &size));
  EXPECT_EQ(size, 4 * big);
  EXPECT_OK(MPI_Pack_external_size_c(external, big, MPI_DOUBLE, &size));
  EXPECT_EQ(size, 8 * big);

  // The buffer's start is never touched.
  int32_t tail[2] = {};
  void* start = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(tail) - big);
  const int32_t given = 0x01020304;
  MPI_Count position = big;
  EXPECT_OK(MPI_Pack_c(&given, 1, MPI_INT32_T, start, big + 8, &position, MPI_COMM_SELF));
  EXPECT_OK(MPI_Pack_external_c(external, &given, 1, MPI_INT32_T, start, big + 8, &position));
  EXPECT_EQ(std::pair(tail[0], tail[1]), std::pair(given, 0x04030201));
  int32_t read[2] = {};
  position = big;
  EXPECT_OK(MPI_Unpack_c(start, big + 8, &position, &read[0], 1, MPI_INT32_T, MPI_COMM_SELF));
  EXPECT_OK(MPI_Unpack_external_c(external, start, big + 8, &position, &read[1], 1, MPI_INT32_T));
  EXPECT_EQ(std::tuple(read[0], read[1], position), std::tuple(given, given, big + 8));
}

}  // namespace
}  // namespace plumb::test
