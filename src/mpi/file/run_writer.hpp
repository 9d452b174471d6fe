#pragma once

// Many short runs are written sooner by sieving: reading the range that they span, changing them in
// memory, and writing it back. That would undo what another process writes to a gap meanwhile, so:
//
//   - A sieve holds a lock on its range, and crosses only gaps of up to `short_run_bytes`. A longer
//     run cannot lie in such a gap, and needs no care.
//   - A process whose view has short runs locks the range of those that it does not sieve, too.
//   - Any other would spend more on locks than on its short writes. It locks one byte of a region
//     past the end of all files instead, once. A sieve needs a shared lock on all of that region;
//     where it is refused, the runs are written one by one.
//
// The kernel keeps these locks, so they also hold between ranks that have opened a file separately.

#include <vector>

#include "src/mpi/file/posix_file.hpp"

namespace plumb::mpi {

inline constexpr size_t short_run_bytes = 16 << 10;

// One process's part in those rules, for one open file.
class Sieving {
 public:
  explicit Sieving(const PosixFile& file) : file_(file) {}

  // For a file whose locks all its writers see. Until then nothing is sieved or locked.
  void take_part() { takes_part_ = true; }
  // With each view, while no access is under way.
  void expect_short_runs(bool expected);

 private:
  friend class RunWriter;
  bool may_write_without_lock();

  const PosixFile& file_;
  bool takes_part_ = false;
  bool sieves_ = false;
  bool holds_byte_ = false;
};

// Writes runs that do not overlap.
class RunWriter {
 public:
  // `is_locked` says that the caller holds an exclusive lock on all of them.
  RunWriter(Sieving& sieving, bool is_locked)
      : sieving_(sieving), file_(sieving.file_), is_locked_(is_locked) {}

  // The data are used until `finish`.
  void add(int64_t position, std::span<const std::byte> data);
  void finish();

 private:
  struct Run {
    int64_t position;
    std::span<const std::byte> data;
    int64_t end() const { return position + std::ssize(data); }
  };

  void write_each(std::span<const Run> runs) const;
  void write_in_groups();
  void sieve(std::span<const Run> runs);

  Sieving& sieving_;
  const PosixFile& file_;
  bool is_locked_;
  std::vector<Run> runs_;
  std::vector<std::byte> image_;
};

}  // namespace plumb::mpi
