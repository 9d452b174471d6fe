#pragma once

#include <atomic>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

#include "tests/support/mpi_test.hpp"

namespace plumb::test {

inline int next_rank() { return (world_rank() + 1) % world_size(); }
inline int previous_rank() { return (world_rank() + world_size() - 1) % world_size(); }
inline int rounds(int usual) { return under_valgrind() ? usual / 20 : usual; }

// first, first + 1...
inline std::vector<int> ascending(int count, int first) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

// `count` ints, `stride` ints apart.
inline MPI_Datatype strided_ints(int count, int stride) {
  MPI_Datatype type;
  MPI_Type_vector(count, 1, stride, MPI_INT, &type);
  return committed(type);
}

inline MPI_Group group_of(std::vector<int> ranks) {
  MPI_Group world, group;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, static_cast<int>(ranks.size()), ranks.data(), &group);
  MPI_Group_free(&world);
  return group;
}

// Added to the flavor of a window over the application's memory: which ranks take that from
// MPI_Alloc_mem.
enum { in_heap = 1 << 12, even_ranks_in_heap = 1 << 13 };
inline int flavor_of(int kind) { return kind % in_heap; }

struct FreeMem {
  void operator()(void* block) const { EXPECT_OK(MPI_Free_mem(block)); }
};
using HeapInts = std::unique_ptr<int[], FreeMem>;

inline HeapInts heap_ints(size_t count) {
  int* block = nullptr;
  EXPECT_OK(MPI_Alloc_mem(count * sizeof(int), MPI_INFO_NULL, &block));
  return HeapInts(block);
}

// A window of zeroed ints over the world, of any flavor, that returns its errors.
class IntWindow {
 public:
  IntWindow(int kind, int count) : count_(count), starts_(world_size()) {
    const int flavor = flavor_of(kind);
    const MPI_Aint bytes = count * sizeof(int);
    if (flavor == MPI_WIN_FLAVOR_ALLOCATE) {
      MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &data, &win);
    } else if (flavor == MPI_WIN_FLAVOR_SHARED) {
      MPI_Win_allocate_shared(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &data, &win);
    } else {
      if (kind & in_heap || (kind & even_ranks_in_heap && world_rank() % 2 == 0))
        block_ = heap_ints(count + 2 * margin);
      else
        storage_.resize(count + 2 * margin);
      data = (block_ ? block_.get() : storage_.data()) + margin;
      std::fill_n(data - margin, count + 2 * margin, 0);
      if (flavor == MPI_WIN_FLAVOR_CREATE)
        MPI_Win_create(data, bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
      else
        attach(bytes);
    }
    EXPECT_OK(MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN));
    std::fill_n(data, count, 0);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  IntWindow(const IntWindow&) = delete;
  IntWindow& operator=(const IntWindow&) = delete;
  ~IntWindow() {
    EXPECT_OK(MPI_Win_free(&win));
    for (int index = 0; index < margin && (block_ || !storage_.empty()); ++index)
      EXPECT_EQ(data[index - margin] | data[count_ + index], 0);
  }

  // The displacement of one of a rank's ints.
  MPI_Aint at(int rank, int index) const { return starts_[rank] + index * step_; }
  std::vector<int> contents() const { return {data, data + count_}; }
  // The contents once every rank has got here, and before any goes on.
  std::vector<int> settled() const {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(win);
    std::vector<int> values = contents();
    MPI_Barrier(MPI_COMM_WORLD);
    return values;
  }

  MPI_Win win = MPI_WIN_NULL;
  int* data = nullptr;

 private:
  // Ints on each side that no access may touch.
  static constexpr int margin = 4;

  void attach(MPI_Aint bytes) {
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_attach(win, data, bytes);
    MPI_Aint start;
    MPI_Get_address(data, &start);
    MPI_Allgather(&start, 1, MPI_AINT, starts_.data(), 1, MPI_AINT, MPI_COMM_WORLD);
    step_ = sizeof(int);
  }

  int count_;
  std::vector<int> storage_;
  HeapInts block_;
  std::vector<MPI_Aint> starts_;
  MPI_Aint step_ = 1;
};

// Holds ranks of one node outside MPI until another has reached a step.
class Steps {
 public:
  Steps() {
    MPI_Aint bytes = 0;
    int unit = 0;
    MPI_Win_shared_query(window_.win, 0, &bytes, &unit, &step_);
  }
  void reach(int step) const { std::atomic_ref(*step_).store(step); }
  void await(int step) const {
    while (std::atomic_ref(*step_).load() < step) std::this_thread::yield();
  }

 private:
  IntWindow window_{MPI_WIN_FLAVOR_SHARED, 1};
  int* step_ = nullptr;
};

// What the library has asked of process_vm_readv and process_vm_writev.
struct KernelCopies {
  int64_t calls = 0;
  int64_t runs = 0;
  int64_t bytes_read = 0;
};
// Since the last call.
KernelCopies take_kernel_copies();
// Collective.
bool kernel_copies_between_ranks();

// Its tests run once for each flavor.
class AnyWindow : public testing::TestWithParam<int> {};

}  // namespace plumb::test
