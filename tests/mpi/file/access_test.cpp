#include <algorithm>
#include <thread>

#include "tests/mpi/file/fixture.hpp"

namespace plumb::test {
namespace {

TEST_F(FileTest, EveryFormOfAccessMovesItsPartOfAnInterleavedView) {
  open();
  interleave();
  const Ints mine = sequence(20, rank, ranks);
  const int* out = mine.data();
  MPI_Request requests[4];
  EXPECT_OK(MPI_File_write(file, out, 2, MPI_INT, &status));
  EXPECT_OK(MPI_File_write_all(file, out + 2, 2, MPI_INT, &status));
  EXPECT_OK(MPI_File_write_all_begin(file, out + 4, 2, MPI_INT));
  EXPECT_CLASS(MPI_File_write_all_begin(file, out, 2, MPI_INT), MPI_ERR_REQUEST);
  EXPECT_CLASS(MPI_File_write_at_all_end(file, out + 4, &status), MPI_ERR_REQUEST);
  EXPECT_OK(MPI_File_write_all_end(file, out + 4, &status));
  EXPECT_OK(MPI_File_iwrite_all(file, out + 6, 2, MPI_INT, &requests[0]));
  EXPECT_OK(MPI_File_iwrite(file, out + 8, 2, MPI_INT, &requests[1]));
  EXPECT_OK(MPI_File_iwrite_at_all(file, 10, out + 10, 2, MPI_INT, &requests[2]));
  EXPECT_OK(MPI_File_iwrite_at(file, 12, out + 12, 2, MPI_INT, &requests[3]));
  EXPECT_OK(MPI_File_write_at(file, 14, out + 14, 2, MPI_INT, &status));
  EXPECT_OK(MPI_File_write_at_all(file, 16, out + 16, 2, MPI_INT, &status));
  EXPECT_OK(MPI_File_write_at_all_begin(file, 18, out + 18, 2, MPI_INT));
  EXPECT_OK(MPI_File_write_at_all_end(file, out + 18, &status));
  EXPECT_OK(MPI_Waitall(4, requests, MPI_STATUSES_IGNORE));
  EXPECT_EQ(contents(), sequence(20 * ranks));

  Ints back(20);
  int* in = back.data();
  MPI_Status statuses[10];
  EXPECT_OK(MPI_File_seek(file, -10, MPI_SEEK_CUR));
  EXPECT_OK(MPI_File_read(file, in, 2, MPI_INT, &statuses[4]));
  EXPECT_OK(MPI_File_read_all(file, in + 2, 2, MPI_INT, &statuses[5]));
  EXPECT_OK(MPI_File_read_all_begin(file, in + 4, 2, MPI_INT));
  EXPECT_OK(MPI_File_read_all_end(file, in + 4, &statuses[6]));
  EXPECT_OK(MPI_File_iread_all(file, in + 6, 2, MPI_INT, &requests[0]));
  EXPECT_OK(MPI_File_iread(file, in + 8, 2, MPI_INT, &requests[1]));
  EXPECT_OK(MPI_File_iread_at_all(file, 10, in + 10, 2, MPI_INT, &requests[2]));
  EXPECT_OK(MPI_File_iread_at(file, 12, in + 12, 2, MPI_INT, &requests[3]));
  EXPECT_OK(MPI_File_read_at(file, 14, in + 14, 2, MPI_INT, &statuses[7]));
  EXPECT_OK(MPI_File_read_at_all(file, 16, in + 16, 2, MPI_INT, &statuses[8]));
  EXPECT_OK(MPI_File_read_at_all_begin(file, 18, in + 18, 2, MPI_INT));
  EXPECT_OK(MPI_File_read_at_all_end(file, in + 18, &statuses[9]));
  EXPECT_OK(MPI_Waitall(4, requests, statuses));
  EXPECT_EQ(back, mine);
  for (const MPI_Status& each : statuses) EXPECT_EQ(count_of(each), 2);
}

TEST_F(FileTest, PositionsCountEtypesOfTheView) {
  fill(sequence(12));
  open(MPI_MODE_RDWR | MPI_MODE_APPEND);
  MPI_Offset position = -1;
  EXPECT_OK(MPI_File_get_position(file, &position));
  EXPECT_EQ(position, 48);
  EXPECT_OK(MPI_File_get_position_shared(file, &position));
  EXPECT_EQ(position, 48);

  // Ints 1, 2, 5, 6, 7, 8, 11, then the end of the file.
  set_view(4, vector_of(2, 2, 4, MPI_INT));
  EXPECT_OK(MPI_File_seek(file, 0, MPI_SEEK_END));
  EXPECT_OK(MPI_File_get_position(file, &position));
  EXPECT_EQ(position, 7);
  EXPECT_OK(MPI_File_get_byte_offset(file, 6, &position));
  EXPECT_EQ(position, 44);
  Ints back(9, -1);
  EXPECT_OK(MPI_File_read_at(file, 0, back.data(), 9, MPI_INT, &status));
  EXPECT_EQ(back, (Ints{1, 2, 5, 6, 7, 8, 11, -1, -1}));
  EXPECT_EQ(count_of(status), 7);

  MPI_Datatype etype;
  Type filetype;
  char datarep[MPI_MAX_DATAREP_STRING];
  int size = 0;
  EXPECT_OK(MPI_File_get_view(file, &position, &etype, filetype.out(), datarep));
  MPI_Type_size(filetype, &size);
  EXPECT_EQ(position, 4);
  EXPECT_EQ(etype, MPI_INT);
  EXPECT_EQ(size, 16);
  EXPECT_STREQ(datarep, "native");
}

TEST_F(FileTest, AViewForReadingMayShowBytesTwice) {
  fill(sequence(8));
  open(MPI_MODE_RDONLY);
  set_view(0, resized(contiguous(3, MPI_INT), 0, 4));
  Ints back(9);
  EXPECT_OK(MPI_File_read_all(file, back.data(), 9, MPI_INT, &status));
  EXPECT_EQ(back, (Ints{0, 1, 2, 1, 2, 3, 2, 3, 4}));
}

TEST_F(FileTest, ScatteredMemoryLargerThanTheStagingBufferIsMovedWhole) {
  constexpr int run = 1000, runs = 300;
  open();
  set_view(MPI_Offset{4} * run * runs * rank, MPI_INT);
  const Type gappy = resized(contiguous(run, MPI_INT), 0, 4 * (run + 1));
  Ints out = sequence((run + 1) * runs, rank), back(out.size());
  EXPECT_OK(MPI_File_write_at(file, 0, out.data(), runs, gappy, &status));
  EXPECT_OK(MPI_File_read_at(file, 0, back.data(), runs, gappy, &status));
  EXPECT_EQ(count_of(status, gappy), runs);
  for (int index = run; index < (run + 1) * runs; index += run + 1) out[index] = 0;
  EXPECT_TRUE(back == out);
}

TEST_F(FileTest, TheSharedPointerGivesEachAccessItsOwnPlace) {
  for (const char* way : {"memory", "messages"}) {
    open(MPI_MODE_CREATE | MPI_MODE_RDWR, {{"plumb_shared_pointer", way}});
    set_view(0, MPI_INT);
    MPI_Request request;
    for (int value = 20 * rank; value < 20 * (rank + 1); value += 2) {
      const int next = value + 1;
      EXPECT_OK(MPI_File_write_shared(file, &value, 1, MPI_INT, &status));
      EXPECT_OK(MPI_File_iwrite_shared(file, &next, 1, MPI_INT, &request));
      EXPECT_OK(MPI_Wait(&request, &status));
    }
    Ints written = contents();
    std::sort(written.begin(), written.end());
    EXPECT_EQ(written, sequence(20 * ranks));

    fill(sequence(2 * ranks + 1));
    EXPECT_OK(MPI_File_seek_shared(file, -2 * ranks, MPI_SEEK_END));
    int first = 0, second = 0;
    EXPECT_OK(MPI_File_read_shared(file, &first, 1, MPI_INT, &status));
    EXPECT_OK(MPI_File_iread_shared(file, &second, 1, MPI_INT, &request));
    EXPECT_OK(MPI_Wait(&request, &status));
    EXPECT_EQ(sum_over_ranks(first + second), ranks * (2 * ranks + 1));
    EXPECT_CLASS(MPI_File_seek_shared(file, -1, MPI_SEEK_SET), MPI_ERR_ARG);
  }
}

TEST_F(FileTest, ThreadsShareTheSharedPointerAndTheLocks) {
  open(MPI_MODE_CREATE | MPI_MODE_RDWR, {{"plumb_shared_pointer", "messages"}});
  EXPECT_OK(MPI_File_set_atomicity(file, 1));
  const auto write_ten = [&](int first) {
    for (int value = first; value < first + 10; ++value)
      EXPECT_OK(MPI_File_write_shared(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE));
  };
  std::thread other(write_ten, 20 * rank);
  write_ten(20 * rank + 10);
  other.join();
  Ints written = contents();
  std::sort(written.begin(), written.end());
  EXPECT_EQ(written, sequence(20 * ranks));
}

TEST_F(FileTest, OrderedAccessesFollowRankOrderAndASequentialViewStartsWhereTheyEnded) {
  const int before = rank * (rank - 1) / 2, total = ranks * (ranks - 1) / 2;
  const Ints first = sequence(rank, before), second = sequence(rank, total + before);
  open(MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
  EXPECT_OK(MPI_File_write_ordered(file, first.data(), rank, MPI_INT, &status));
  set_view(MPI_DISPLACEMENT_CURRENT, MPI_INT);
  EXPECT_OK(MPI_File_write_ordered_begin(file, second.data(), rank, MPI_INT));
  EXPECT_OK(MPI_File_write_ordered_end(file, second.data(), &status));
  EXPECT_EQ(contents(), sequence(2 * total));

  open(MPI_MODE_RDONLY);
  Ints back(rank);
  EXPECT_OK(MPI_File_read_ordered(file, back.data(), rank, MPI_INT, &status));
  EXPECT_EQ(back, first);
  EXPECT_OK(MPI_File_read_ordered_begin(file, back.data(), rank, MPI_INT));
  EXPECT_OK(MPI_File_read_ordered_end(file, back.data(), &status));
  EXPECT_EQ(back, second);
  EXPECT_EQ(count_of(status), rank);
}

TEST_F(FileTest, InAtomicModeNoReadSeesHalfAWrite) {
  open();
  set_view(0, resized(MPI_INT, 0, 8));
  int flag = 0;
  EXPECT_OK(MPI_File_set_atomicity(file, 7));
  EXPECT_OK(MPI_File_get_atomicity(file, &flag));
  EXPECT_EQ(flag, 1);
  for (int round = 0; round < 20; ++round) {
    Ints values(100, round * ranks + rank);
    EXPECT_OK(MPI_File_write_at(file, 0, values.data(), 100, MPI_INT, &status));
    EXPECT_OK(MPI_File_read_at(file, 0, values.data(), 100, MPI_INT, &status));
    EXPECT_EQ(values, Ints(100, values[0]));
  }
}

TEST_F(FileTest, External32ScalesTheViewToItsOwnSizes) {
  open();
  const int mine[] = {rank, rank + ranks};
  Type every_rank_th;
  EXPECT_OK(MPI_Type_create_indexed_block(2, 1, mine, MPI_LONG, every_rank_th.out()));
  EXPECT_OK(MPI_File_set_view(file, 0, MPI_LONG, every_rank_th, "external32", MPI_INFO_NULL));
  MPI_Aint extent = 0;
  EXPECT_OK(MPI_File_get_type_extent(file, vector_of(2, 1, 2, MPI_LONG), &extent));
  EXPECT_EQ(extent, 12);
  const long out[] = {-mine[0], -mine[1]};
  long back[2] = {};
  EXPECT_OK(MPI_File_write_all(file, out, 2, MPI_LONG, &status));
  EXPECT_EQ(count_of(status, MPI_LONG), 2);
  EXPECT_EQ(sum_over_ranks(disk.writes), 1);
  Ints expected = sequence(2 * ranks, 0, -1);
  for (int& value : expected) value = static_cast<int>(__builtin_bswap32(value));
  EXPECT_EQ(contents(), expected);
  EXPECT_OK(MPI_File_read_at_all(file, 0, back, 2, MPI_LONG, &status));
  EXPECT_EQ(back[1], out[1]);
}

// Stores each int at the start of a slot of 65,536 bytes, so that a few need several conversions.
constexpr int slot_ints = 16384;

int write_slots(void* user, MPI_Datatype, int count, void* slots, MPI_Offset position, void*) {
  std::fill_n(static_cast<int*>(slots), count * slot_ints, 0);
  for (int index = 0; index < count; ++index)
    static_cast<int*>(slots)[index * slot_ints] = static_cast<int*>(user)[position + index];
  return static_cast<int*>(user)[0] < 0 ? MPI_ERR_OTHER : MPI_SUCCESS;
}

int read_slots(void* user, MPI_Datatype, int count, void* slots, MPI_Offset position, void*) {
  for (int index = 0; index < count; ++index)
    static_cast<int*>(user)[position + index] = static_cast<int*>(slots)[index * slot_ints];
  return MPI_SUCCESS;
}

int slot_extent(MPI_Datatype, MPI_Aint* extent, void*) {
  *extent = slot_ints * sizeof(int);
  return MPI_SUCCESS;
}

TEST_F(FileTest, ARegisteredRepresentationConvertsInPieces) {
  EXPECT_OK(MPI_Register_datarep("slots", read_slots, write_slots, slot_extent, nullptr));
  EXPECT_CLASS(MPI_Register_datarep("slots", read_slots, write_slots, slot_extent, nullptr),
               MPI_ERR_DUP_DATAREP);
  open();
  set_view(0, MPI_INT, "slots");
  if (rank != 0) return;
  Ints out = sequence(20, 1), back(21);
  MPI_Offset size = 0;
  EXPECT_OK(MPI_File_write(file, out.data(), 20, MPI_INT, &status));
  EXPECT_OK(MPI_File_get_size(file, &size));
  EXPECT_EQ(size, 20 * 65536);
  EXPECT_OK(MPI_File_read_at(file, 0, back.data(), 21, MPI_INT, &status));
  back.resize(count_of(status));
  EXPECT_EQ(back, out);
  out[0] = -1;
  EXPECT_CLASS(MPI_File_write(file, out.data(), 1, MPI_INT, &status), MPI_ERR_CONVERSION);
}

}  // namespace
}  // namespace plumb::test
