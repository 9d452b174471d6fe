#pragma once

#include <vector>

#include "tests/support/mpi_test.hpp"

namespace plumb::test {

using Ranks = std::vector<int>;

// Frees its handle at the end of the scope. `&owned` is where a constructor puts it.
template <class Handle, int (*release)(Handle*)>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  ~Owned() {
    if (!handle_ || is_null(handle_)) return;
    EXPECT_OK(release(&handle_));
  }
  Handle* operator&() { return &handle_; }
  operator Handle() const { return handle_; }

 private:
  static bool is_null(Handle handle) {
    const auto is = [&](auto null) { return (uintptr_t)handle == (uintptr_t)null; };
    return is(MPI_COMM_NULL) || is(MPI_GROUP_NULL) || is(MPI_INFO_NULL);
  }
  Handle handle_{};
};
using OwnedComm = Owned<MPI_Comm, MPI_Comm_free>;
using OwnedGroup = Owned<MPI_Group, MPI_Group_free>;
using OwnedInfo = Owned<MPI_Info, MPI_Info_free>;

// The result of a call such as MPI_Comm_rank.
template <class Handle, class Given>
int ask(int (*call)(Handle, int*), const Given& handle) {
  int result = -99;
  EXPECT_OK(call(handle, &result));
  return result;
}

inline Ranks counting(int count, int first = 0, int step = 1) {
  Ranks ranks(count);
  for (int index = 0; index < count; ++index) ranks[index] = first + index * step;
  return ranks;
}

// The world ranks of the peers, as they say themselves over the communicator.
inline Ranks roll_call(MPI_Comm comm) {
  const int mine = world_rank();
  Ranks ranks(ask(ask(MPI_Comm_test_inter, comm) ? MPI_Comm_remote_size : MPI_Comm_size, comm));
  EXPECT_OK(MPI_Allgather(&mine, 1, MPI_INT, ranks.data(), 1, MPI_INT, comm));
  return ranks;
}

inline Ranks everyone() { return counting(world_size()); }
inline Ranks of_parity(int parity) { return counting((world_size() + 1 - parity) / 2, parity, 2); }
inline Ranks reversed(const Ranks& ranks) { return {ranks.rbegin(), ranks.rend()}; }

inline void make_world_subgroup(const Ranks& ranks, MPI_Group* group) {
  OwnedGroup all;
  EXPECT_OK(MPI_Comm_group(MPI_COMM_WORLD, &all));
  EXPECT_OK(MPI_Group_incl(all, static_cast<int>(ranks.size()), ranks.data(), group));
}

// Between the even and the odd world ranks.
inline void make_parity_intercomm(MPI_Comm* inter) {
  OwnedComm half;
  EXPECT_OK(MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half));
  EXPECT_OK(MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, 7, inter));
}

inline std::string value_of(MPI_Info info, const char* key) {
  char value[MPI_MAX_INFO_VAL];
  int flag = 0;
  EXPECT_OK(MPI_Info_get(info, key, MPI_MAX_INFO_VAL - 1, value, &flag));
  return flag ? value : "(unset)";
}

inline bool mentions(int code, const char* text) {
  return message_of(code).find(text) != std::string::npos;
}

}  // namespace plumb::test
