#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "tests/mpi/datatype/types.hpp"

namespace plumb::test {

using Ints = std::vector<int>;
using Hints = std::vector<std::pair<const char*, const char*>>;

// The test program's own pread, pwrite, fcntl and fstatfs, which the library calls, obey and count
// these.
struct Disk {
  std::atomic<int> writes = 0;
  std::atomic<int> reads = 0;
  std::atomic<int> locks = 0;
  std::atomic<int> unlocks = 0;
  // Reads and writes that no lock of their thread's covered; a write needs an exclusive one.
  std::atomic<int> unlocked_transfers = 0;
  bool is_nfs = false;
  // Every lock fails with this errno.
  int lock_error = 0;
  // Every write fails with this errno.
  int write_error = 0;
  // Calls are alternately interrupted, and cut to a few bytes.
  bool is_fitful = false;
};
extern Disk disk;

// A fresh directory, which all ranks share, for each test. It must end with no file but `path`.
class FileTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  void open(int mode = MPI_MODE_CREATE | MPI_MODE_RDWR, const Hints& hints = {});
  void set_view(MPI_Offset displacement, MPI_Datatype filetype, const char* datarep = "native");
  // Rank r sees ints r, r + ranks, r + 2 ranks...
  void interleave();
  // Both are collective, and go round MPI.
  Ints contents() const;
  void fill(const Ints& values) const;

  const int rank = world_rank();
  const int ranks = world_size();
  std::string directory;
  std::string path;
  MPI_File file = MPI_FILE_NULL;
  MPI_Status status{};
};

Ints sequence(int count, int first = 0, int step = 1);
int count_of(const MPI_Status& status, MPI_Datatype type = MPI_INT);
int sum_over_ranks(int value);

}  // namespace plumb::test
