#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/mpi_test.hpp"

// Tests of the large-count forms run on two ranks, with a small count and with one past 2^31.
namespace plumb::test {

inline constexpr MPI_Count huge_count = (MPI_Count{1} << 31) + 4096;
using Marks = std::pair<int, int>;

// Two blocks of bytes, in which only the last byte of each matters. To save memory, all that lies
// before a huge block's last page is a few megabytes, mapped again and again.
class Blocks {
 public:
  explicit Blocks(MPI_Count each, Marks marks = {0, 0}) : each_(each) {
    start_ = static_cast<uint8_t*>(mmap(nullptr, 2 * each, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    constexpr MPI_Count piece = 4 << 20;
    const int filler = memfd_create("filler", 0);
    EXPECT_EQ(ftruncate(filler, piece), 0);
    for (uint8_t* block : {start_, start_ + each})
      for (MPI_Count at = 0; at + piece < each; at += piece)
        EXPECT_EQ(mmap(block + at, piece, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_FIXED | MAP_POPULATE, filler, 0),
                  block + at);
    close(filler);
    mark(marks);
  }
  Blocks(const Blocks&) = delete;
  ~Blocks() { munmap(start_, 2 * each_); }

  operator void*() const { return start_; }
  void mark(Marks marks) { std::tie(start_[each_ - 1], start_[2 * each_ - 1]) = marks; }
  // Also clears them.
  Marks take_marks() {
    return {std::exchange(start_[each_ - 1], 0), std::exchange(start_[2 * each_ - 1], 0)};
  }

 private:
  MPI_Count each_;
  uint8_t* start_;
};

// Rank 0 sends the marks 1 and 2, and rank 1 sends 11 and 12.
struct Pair {
  explicit Pair(MPI_Count each) : count(each) {}

  Marks by_rank(Marks of_first, Marks of_second) const { return rank == 0 ? of_first : of_second; }

  const MPI_Count count;
  const int rank = world_rank();
  const int peer = 1 - rank;
  const Marks peers_first{10 * peer + 1, 0};
  Blocks out{count, {10 * rank + 1, 10 * rank + 2}};
  Blocks in{count};
};

inline MPI_Count bytes_in(const MPI_Status& status) {
  MPI_Count count = -1;
  EXPECT_OK(MPI_Get_count_c(&status, MPI_UINT8_T, &count));
  return count;
}

}  // namespace plumb::test
