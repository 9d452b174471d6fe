#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "tests/mpi/datatype/types.hpp"

namespace plumb::test {

using Ints = std::vector<int>;
using Hints = std::vector<std::pair<const char*, const char*>>;

inline constexpr int for_update = MPI_MODE_CREATE | MPI_MODE_RDWR;
inline constexpr long nfs = 0x6969, lustre = 0x0BD00BD0, tmpfs = 0x01021994;

// The test program's own pread, pwrite, fcntl, fstatfs, ioctl and fgetxattr, which the library
// calls, obey and count these.
struct Disk {
  std::atomic<int> writes = 0;
  std::atomic<int> reads = 0;
  std::atomic<int> locks = 0;
  std::atomic<int> unlocks = 0;
  // Reads and writes that no lock of their thread's covered; a write needs an exclusive one.
  std::atomic<int> unlocked_transfers = 0;
  // What fstatfs says, unless it is 0.
  long file_system = 0;
  // Writes that did not start at a multiple of this.
  int stripe_bytes = 1;
  std::atomic<int> writes_within_a_stripe = 0;
  // The layouts that Lustre was asked for, and the one that it reports, as 32-bit words.
  std::vector<std::vector<uint32_t>> layouts_set;
  std::vector<uint32_t> layout;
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

  void open(int mode = for_update, const Hints& hints = {});
  void set_view(MPI_Offset displacement, MPI_Datatype filetype, const char* datarep = "native");
  // Rank r sees ints r, r + ranks, r + 2 ranks...
  void interleave();
  std::string hint(const char* key) const;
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
