#include <cstdlib>

#include "tests/mpi/file/fixture.hpp"

namespace plumb::test {
namespace {

// Each rank has one int in a row, and the row's last belongs to none.
class Sieving : public FileTest {
 protected:
  Sieving() { disk.file_system = tmpfs; }

  void view_own_column() { set_view(4 * rank, resized(MPI_INT, 0, 4 * width)); }
  void write_own_column(int rows) {
    const Ints own = sequence(rows, rank, width);
    EXPECT_OK(MPI_File_write_at(file, 0, own.data(), rows, MPI_INT, &status));
  }
  // The file once all have written, if it began with so many ints of -1.
  Ints expected(int rows, int filled) const {
    Ints values = sequence(std::max(rows * width - 1, filled));
    for (int at = ranks; at < std::ssize(values); at += width) values[at] = at < filled ? -1 : 0;
    return values;
  }
  void open_alone() {
    EXPECT_OK(MPI_File_open(MPI_COMM_SELF, path.c_str(), for_update, MPI_INFO_NULL, &file));
  }

  const int width = ranks + 1;
};

TEST_F(Sieving, InterleavedWritesAndReadsTakeFewCallsAndLoseNothing) {
  const int rows = under_valgrind() ? 10000 : 100000;
  for (const int mode : {MPI_MODE_WRONLY, MPI_MODE_RDWR}) {
    fill(Ints(rows, -1));
    open(mode);
    view_own_column();
    disk.writes = disk.unlocked_transfers = 0;
    write_own_column(rows);
    EXPECT_LT(disk.writes, rows / 1000);
    EXPECT_EQ(disk.unlocked_transfers, 0);
    EXPECT_EQ(contents(), expected(rows, rows));
  }
  disk.reads = 0;
  Ints back(rows);
  EXPECT_OK(MPI_File_read_at(file, 0, back.data(), rows, MPI_INT, &status));
  EXPECT_LT(disk.reads, rows / 1000);
  EXPECT_EQ(back, sequence(rows, rank, width));
}

TEST_F(Sieving, AnAggregatorSievesTheHolesThatNoRankFills) {
  fill(Ints(5000, -1));
  open();
  view_own_column();
  const Ints own = sequence(5000, rank, width);
  EXPECT_OK(MPI_File_write_all(file, own.data(), 5000, MPI_INT, &status));
  EXPECT_LT(disk.writes, 10);
  EXPECT_EQ(contents(), expected(5000, 5000));
}

TEST_F(Sieving, WordsWrittenToTheGapsThroughAnotherHandleSurvive) {
  constexpr int rows = 600;
  for (int round = 0; round < (under_valgrind() ? 2 : 30); ++round) {
    fill(Ints(rows, -1));
    open_alone();
    if (rank % 2 == 0) view_own_column();
    MPI_Barrier(MPI_COMM_WORLD);
    for (int again = 0; rank % 2 == 0 && again < 4; ++again) write_own_column(rows);
    for (int at = rank; rank % 2 == 1 && at < rows * width; at += width)
      EXPECT_OK(MPI_File_write_at(file, 4 * at, &at, 4, MPI_BYTE, &status));
    EXPECT_OK(MPI_File_close(&file));
    ASSERT_EQ(contents(), expected(rows, rows));
  }
}

TEST_F(Sieving, WaitsWhileAnyHandleWritesShortRunsWithoutALock) {
  if (rank != 0 || std::getenv("PLUMB_IO_LOCKS")) return;
  open_alone();
  view_own_column();
  MPI_File other;
  EXPECT_OK(MPI_File_open(MPI_COMM_SELF, path.c_str(), for_update, MPI_INFO_NULL, &other));
  for (int at = 0; at < 10; ++at)
    EXPECT_OK(MPI_File_write_at(other, 4 * (ranks + at * width), &at, 4, MPI_BYTE, &status));
  EXPECT_EQ(disk.locks, 0);
  write_own_column(100);
  EXPECT_EQ(disk.reads, 0);

  EXPECT_OK(MPI_File_close(&other));
  write_own_column(100);
  EXPECT_EQ(disk.reads, 1);
}

TEST_F(Sieving, GapsAreLeftAloneIfTheyAreLongOrAHintSaysSo) {
  const Ints own = sequence(50);
  for (const auto& [stride, hints] :
       {std::pair{32768, Hints{}}, std::pair{4 * width, Hints{{"romio_ds_write", "disable"}}},
        std::pair{4 * width, Hints{{"plumb_locks", "disable"}}}}) {
    open(for_update, hints);
    set_view(4 * rank, resized(MPI_INT, 0, stride));
    disk.writes = 0;
    EXPECT_OK(MPI_File_write(file, own.data(), 50, MPI_INT, &status));
    EXPECT_EQ(disk.writes, 50);
    EXPECT_EQ(disk.reads, 0);
  }
}

}  // namespace
}  // namespace plumb::test
