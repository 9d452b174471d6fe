#include <unistd.h>

#include <random>

#include "tests/mpi/file/fixture.hpp"

namespace plumb::test {
namespace {

TEST_F(FileTest, InterleavedCollectiveAccessesBecomeAFewLargeOnes) {
  constexpr int count = 20000;
  open();
  interleave();
  const Ints mine = sequence(count, rank, ranks);
  Ints back(count);
  EXPECT_OK(MPI_File_write_all(file, mine.data(), count, MPI_INT, &status));
  EXPECT_EQ(count_of(status), count);
  EXPECT_OK(MPI_File_read_at_all(file, 0, back.data(), count, MPI_INT, &status));
  EXPECT_TRUE(back == mine);
  EXPECT_LE(sum_over_ranks(disk.writes), ranks);
  EXPECT_LE(sum_over_ranks(disk.reads), ranks);
  EXPECT_TRUE(contents() == sequence(count * ranks));
}

TEST_F(FileTest, EachRankReadsItsOwnBlocksIfTheyAreLongAndAllShareANode) {
  constexpr int block = 2048, blocks = 16;
  open();
  fill(sequence(block * blocks * ranks));
  set_view(4 * block * rank, resized(contiguous(block, MPI_INT), 0, 4 * block * ranks));
  Ints back(block * blocks);
  EXPECT_OK(MPI_File_read_all(file, back.data(), block * blocks, MPI_INT, &status));
  EXPECT_EQ(back[block], block * (ranks + rank));
  MPI_Comm node;
  int ranks_on_node = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks_on_node);
  MPI_Comm_free(&node);
  EXPECT_EQ(disk.reads, ranks == 1 || ranks_on_node < ranks ? 1 : blocks);
}

TEST_F(FileTest, ACollectiveReadSeesWhatASlowRankWroteBeforeIt) {
  constexpr int count = 100;
  for (const bool interleaved : {false, true}) {
    fill({});
    open();
    if (interleaved) interleave();
    if (rank == ranks - 1) {
      usleep(20000);
      MPI_File own;
      MPI_File_open(MPI_COMM_SELF, path.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &own);
      EXPECT_OK(
          MPI_File_write(own, sequence(count * ranks).data(), count * ranks, MPI_INT, &status));
      MPI_File_close(&own);
    }
    Ints back(count);
    EXPECT_OK(MPI_File_read_all(file, back.data(), count, MPI_INT, &status));
    EXPECT_EQ(back, interleaved ? sequence(count, rank, ranks) : sequence(count));
  }
}

// Each int of a tile goes to a random rank, or to none, or to all. Every rank draws the same.
TEST_F(FileTest, RandomViewsWithHolesAndOverlapsMatchANaiveModel) {
  std::mt19937 random(7);
  for (int round = 0; round < (under_valgrind() ? 5 : 25); ++round) {
    const int tile = 1 + static_cast<int>(random() % 40),
              tiles = 1 + static_cast<int>(random() % 4);
    const std::string window = std::to_string(30 + random() % 200);
    const std::string aggregators = std::to_string(1 + random() % ranks);
    const int idle_rank = static_cast<int>(random() % (2 * ranks));
    Ints lengths(tile), expected(tile * tiles, -1), mine;
    for (int index = 0, owner = 0; index < tile; ++index) {
      if (random() % 2 == 0) owner = static_cast<int>(random() % (ranks + 2));
      if (owner == idle_rank || owner == ranks + 1 || (ranks == 1 && idle_rank == 0)) continue;
      lengths[index] = rank != idle_rank && (owner == rank || owner == ranks) ? 1 : 0;
      for (int at = index; at < tile * tiles; at += tile) expected[at] = at;
    }
    // In memory, every other int.
    for (int at = 0; at < tile * tiles; ++at)
      if (lengths[at % tile] != 0) mine.insert(mine.end(), {at, 0});
    const int count = static_cast<int>(mine.size() / 2);
    const Type spaced = resized(MPI_INT, 0, 8);

    fill(Ints(tile * tiles, -1));
    open(MPI_MODE_RDWR, {{"cb_buffer_size", window.c_str()}, {"cb_nodes", aggregators.c_str()}});
    Type share;
    EXPECT_OK(MPI_Type_indexed(tile, lengths.data(), sequence(tile).data(), MPI_INT, share.out()));
    set_view(0, resized(share, 0, 4 * tile));
    EXPECT_OK(MPI_File_write_all(file, mine.data(), count, spaced, &status));
    ASSERT_EQ(contents(), expected) << "round " << round;

    // Both ask for more than the file holds.
    mine.resize(mine.size() + 6);
    for (const auto read : {MPI_File_read_at_all, MPI_File_read_at}) {
      Ints back(mine.size());
      EXPECT_OK(read(file, 0, back.data(), count + 3, spaced, &status));
      EXPECT_EQ(count_of(status), count);
      ASSERT_EQ(back, mine) << "round " << round;
    }
  }
}

TEST_F(FileTest, DataManyGigabytesApartCostNothingForTheGap) {
  constexpr MPI_Aint gap = MPI_Aint{1} << 36;
  open(MPI_MODE_CREATE | MPI_MODE_RDWR, {{"cb_buffer_size", "64"}});
  set_view(4 * rank, resized(MPI_INT, 0, gap));
  const Ints mine = sequence(3, rank, ranks);
  Ints back(3);
  EXPECT_OK(MPI_File_write_all(file, mine.data(), 3, MPI_INT, &status));
  EXPECT_OK(MPI_File_read_at_all(file, 0, back.data(), 3, MPI_INT, &status));
  EXPECT_EQ(back, mine);
  EXPECT_EQ(sum_over_ranks(disk.writes), 3);
}

TEST_F(FileTest, ARankWithABadArgumentLeavesNoOtherWaiting) {
  open();
  interleave();
  const Ints mine = sequence(4, rank, ranks);
  EXPECT_CLASS(MPI_File_write_at_all(file, rank == 0 ? -1 : 0, mine.data(), 4, MPI_INT, &status),
               rank == 0 ? MPI_ERR_ARG : MPI_SUCCESS);
  Ints expected = sequence(ranks == 1 ? 0 : 4 * ranks);
  for (size_t index = 0; index < expected.size(); index += ranks) expected[index] = 0;
  EXPECT_EQ(contents(), expected);
}

TEST_F(FileTest, ClosingFinishesACollectiveWriteWhoseTypeHasBeenFreed) {
  open();
  interleave();
  const Ints mine = sequence(50, rank, ranks);
  MPI_Request request;
  EXPECT_OK(MPI_File_iwrite_all(file, mine.data(), 5, contiguous(10, MPI_INT), &request));
  EXPECT_OK(MPI_File_close(&file));
  EXPECT_EQ(contents(), sequence(50 * ranks));
  EXPECT_OK(MPI_Wait(&request, &status));
  EXPECT_EQ(count_of(status), 50);
}

}  // namespace
}  // namespace plumb::test
