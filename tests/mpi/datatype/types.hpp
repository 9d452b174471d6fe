#pragma once

#include <utility>
#include <vector>

#include "tests/support/mpi_test.hpp"

namespace plumb::test {

// Owns a derived datatype: `Type type; MPI_Type_vector(..., type.out());`. It is committed on use.
class Type {
 public:
  Type() = default;
  Type(Type&& other) noexcept : handle_(std::exchange(other.handle_, MPI_DATATYPE_NULL)) {}
  Type& operator=(Type&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Type() {
    if (handle_ != MPI_DATATYPE_NULL) MPI_Type_free(&handle_);
  }

  MPI_Datatype* out() { return &handle_; }
  operator MPI_Datatype() const {
    MPI_Datatype handle = handle_;
    EXPECT_OK(MPI_Type_commit(&handle));
    return handle;
  }

 private:
  MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

inline Type contiguous(int count, MPI_Datatype old) {
  Type type;
  EXPECT_OK(MPI_Type_contiguous(count, old, type.out()));
  return type;
}

inline Type vector_of(int count, int length, int stride, MPI_Datatype old) {
  Type type;
  EXPECT_OK(MPI_Type_vector(count, length, stride, old, type.out()));
  return type;
}

inline Type resized(MPI_Datatype old, MPI_Aint lb, MPI_Aint extent) {
  Type type;
  EXPECT_OK(MPI_Type_create_resized(old, lb, extent, type.out()));
  return type;
}

struct Member {
  int length;
  MPI_Aint displacement;
  MPI_Datatype type;
};

inline Type struct_of(const std::vector<Member>& members) {
  std::vector<int> lengths;
  std::vector<MPI_Aint> displacements;
  std::vector<MPI_Datatype> types;
  for (const Member& member : members) {
    lengths.push_back(member.length);
    displacements.push_back(member.displacement);
    types.push_back(member.type);
  }
  Type type;
  EXPECT_OK(MPI_Type_create_struct(static_cast<int>(members.size()), lengths.data(),
                                   displacements.data(), types.data(), type.out()));
  return type;
}

}  // namespace plumb::test
