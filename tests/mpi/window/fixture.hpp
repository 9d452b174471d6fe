#pragma once

#include <numeric>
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

// A window of zeroed ints over the world, of any flavor, that returns its errors.
class IntWindow {
 public:
  IntWindow(int flavor, int count) : count_(count), starts_(world_size()) {
    const MPI_Aint bytes = count * sizeof(int);
    if (flavor == MPI_WIN_FLAVOR_ALLOCATE) {
      MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &data, &win);
    } else if (flavor == MPI_WIN_FLAVOR_SHARED) {
      MPI_Win_allocate_shared(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &data, &win);
    } else {
      storage_.resize(count + 2 * margin);
      data = storage_.data() + margin;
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
    for (int index = 0; index < margin && !storage_.empty(); ++index)
      EXPECT_EQ(storage_[index] | storage_[margin + count_ + index], 0);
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
  std::vector<MPI_Aint> starts_;
  MPI_Aint step_ = 1;
};

// Its tests run once for each flavor.
class AnyWindow : public testing::TestWithParam<int> {};

}  // namespace plumb::test
