#include <cstdlib>

#include "tests/mpi/file/fixture.hpp"

namespace plumb::test {
namespace {

class Locking : public FileTest {
 protected:
  // Strided, alone and together, and also through a conversion.
  void access_in_every_way() {
    const Ints own = sequence(300, rank, ranks);
    for (const char* datarep : {"external32", "native"}) {
      set_view(4 * rank, resized(MPI_INT, 0, 4 * ranks), datarep);
      Ints alone(300), together(300);
      EXPECT_OK(MPI_File_write_at(file, 0, own.data(), 100, MPI_INT, &status));
      EXPECT_OK(MPI_File_write_at_all(file, 100, &own[100], 200, MPI_INT, &status));
      EXPECT_OK(MPI_File_read_at_all(file, 0, together.data(), 300, MPI_INT, &status));
      EXPECT_OK(MPI_File_read_at(file, 0, alone.data(), 300, MPI_INT, &status));
      EXPECT_EQ(alone, own);
      EXPECT_EQ(together, own);
    }
    EXPECT_EQ(contents(), sequence(300 * ranks));
  }

  void expect_every_access_locked() {
    access_in_every_way();
    EXPECT_EQ(hint("plumb_locks"), "enable");
    EXPECT_GT(disk.writes, 0);
    EXPECT_GT(disk.reads, 0);
    EXPECT_EQ(disk.unlocked_transfers, 0);
    EXPECT_EQ(disk.locks, disk.unlocks);
  }

  void expect_no_lock() {
    access_in_every_way();
    EXPECT_EQ(hint("plumb_locks"), "disable");
    EXPECT_EQ(disk.locks, 0);
  }
};

// CMakeLists.txt also runs these tests with the setting at `enable`.
TEST_F(Locking, FollowsTheSettingOnAParallelFileSystem) {
  disk.file_system = lustre;
  open();
  std::getenv("PLUMB_IO_LOCKS") ? expect_every_access_locked() : expect_no_lock();
}

TEST_F(Locking, CoversEveryAccessOnNfs) {
  disk.file_system = nfs;
  open();
  expect_every_access_locked();
}

TEST_F(Locking, CoversEveryAccessUnderTheNfsPrefix) {
  EXPECT_OK(
      MPI_File_open(MPI_COMM_WORLD, ("nfs:" + path).c_str(), for_update, MPI_INFO_NULL, &file));
  expect_every_access_locked();
}

TEST_F(Locking, CoversTheAggregatorsAndAtomicModeUnderTheHint) {
  open(for_update, {{"plumb_locks", "enable"},
                    {"romio_cb_write", "enable"},
                    {"romio_cb_read", "enable"},
                    {"cb_buffer_size", "500"}});
  expect_every_access_locked();
  EXPECT_OK(MPI_File_set_atomicity(file, 1));
  expect_every_access_locked();
}

TEST_F(Locking, CanBeTurnedOffOnNfs) {
  disk.file_system = nfs;
  open(for_update, {{"plumb_locks", "disable"}});
  expect_no_lock();
}

TEST_F(Locking, CoversTheSizeInEachAccessMode) {
  disk.file_system = nfs;
  open(MPI_MODE_CREATE | MPI_MODE_WRONLY);
  EXPECT_OK(MPI_File_preallocate(file, 100));
  EXPECT_OK(MPI_File_set_size(file, 40));
  EXPECT_EQ(sum_over_ranks(disk.locks), 2);
  for (const int mode : {MPI_MODE_WRONLY, MPI_MODE_RDONLY}) {
    open(mode);
    disk.locks = 0;
    MPI_Offset size = 0;
    EXPECT_OK(MPI_File_get_size(file, &size));
    EXPECT_EQ(size, 40);
    EXPECT_EQ(disk.locks, 1);
  }
}

TEST_F(Locking, ThatIsRefusedFailsTheWriteAndNamesTheSetting) {
  disk.file_system = nfs;
  open();
  disk.lock_error = ENOLCK;
  const int code = MPI_File_write_at(file, 0, &rank, 1, MPI_INT, &status);
  EXPECT_CLASS(code, MPI_ERR_IO);
  EXPECT_NE(message_of(code).find("PLUMB_IO_LOCKS"), std::string::npos);
  EXPECT_EQ(disk.writes, 0);
}

}  // namespace
}  // namespace plumb::test
