#pragma once

#include <sys/mman.h>

#include <vector>

#include "tests/support/mpi_test.hpp"

namespace plumb::test {

// Ways to describe one sequence of ints.
enum class Style {
  plain,
  pairs,     // two to an element
  spaced,    // with gaps, and a lower bound below the data
  backward,  // a negative extent
  shifted,   // contiguous, but away from the address given
  absolute,  // from MPI_BOTTOM
  far,       // spread over more than 4 GiB
};

// A sequence of ints in one of the styles, all `unset` at first.
class Integers {
 public:
  static constexpr int unset = -7;

  Integers(Style style, int length) : style_(style), length_(length) {
    if (style == Style::spaced) stride_ = 3;
    if (style == Style::backward) stride_ = -1;
    if (style == Style::far) stride_ = (int64_t{5} << 28) / std::max(length - 1, 1);
    // Room for one more at each end, to catch a write out of bounds.
    bytes_ = (std::abs(stride_) * std::max(length - 1, 0) + 3) * sizeof(int);
    memory_ = static_cast<int*>(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    first_ = memory_ + (stride_ < 0 ? std::max(length, 1) : 1);
    for (int index = 0; index < length; ++index) (*this)[index] = unset;
    describe();
  }
  Integers(const Integers&) = delete;
  ~Integers() {
    EXPECT_EQ(memory_[0] | memory_[bytes_ / sizeof(int) - 1], 0) << "written out of bounds";
    for (int index = 0; stride_ > 1 && index < length_; ++index)
      EXPECT_EQ((&(*this)[index])[1], 0) << "written in a gap";
    if (type_ != MPI_INT) MPI_Type_free(&type_);
    munmap(memory_, bytes_);
  }

  int& operator[](int index) { return first_[index * stride_]; }
  void assign(const std::vector<int>& values) {
    for (int index = 0; index < std::ssize(values); ++index) (*this)[index] = values[index];
  }
  std::vector<int> values() {
    std::vector<int> all(length_);
    for (int index = 0; index < length_; ++index) all[index] = (*this)[index];
    return all;
  }

  void* address() const { return address_; }
  MPI_Datatype type() const { return type_; }
  // An even number of ints, as elements or as a displacement in bytes.
  int elements(int ints) const { return style_ == Style::pairs ? ints / 2 : ints; }
  MPI_Aint bytes(int ints) const { return ints * stride_ * MPI_Aint{sizeof(int)}; }

 private:
  void describe() {
    address_ = first_;
    if (style_ == Style::plain) return;
    if (style_ == Style::pairs) {
      MPI_Type_contiguous(2, MPI_INT, &type_);
    } else if (style_ == Style::shifted || style_ == Style::absolute) {
      const MPI_Aint offset = style_ == Style::shifted ? -40 : reinterpret_cast<MPI_Aint>(first_);
      address_ = reinterpret_cast<void*>(reinterpret_cast<MPI_Aint>(first_) - offset);
      MPI_Type_create_hindexed_block(1, 1, &offset, MPI_INT, &type_);
    } else {
      MPI_Type_create_resized(MPI_INT, style_ == Style::spaced ? -4 : 0, bytes(1), &type_);
    }
    MPI_Type_commit(&type_);
  }

  Style style_;
  int length_;
  int64_t stride_ = 1;
  size_t bytes_;
  int* memory_;
  int* first_;
  void* address_ = nullptr;
  MPI_Datatype type_ = MPI_INT;
};

}  // namespace plumb::test
