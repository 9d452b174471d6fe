#pragma once

// MPICH's mpi_f08 passes a buffer as the compiler's descriptor of an array. It may be a section
// with gaps, such as a(1:n:2), and the call is then to act as if its elements were adjacent.

#include <memory>

#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {

// gfortran's or Intel's. They differ after their first member.
struct Descriptor {
  void* base;
};

bool is_contiguous(const Descriptor& array);

// For a call that is done with its buffer when it returns: a copy without the gaps, if it has any.
class PackedSection : Pinned {
 public:
  PackedSection(const Descriptor& array, Access access);
  ~PackedSection();
  operator void*() const { return address_; }

 private:
  const Descriptor& array_;
  Access access_;
  std::unique_ptr<char[]> copy_;
  void* address_;
};

// For a call whose buffer stays in use: a count and a datatype that step over the gaps.
class TypedSection : Pinned {
 public:
  TypedSection(const Descriptor& array, MPI_Count count, MPI_Datatype datatype);
  ~TypedSection();

  // False if an item would span a gap, or lie past the section's end.
  bool is_usable() const { return is_usable_; }
  template <class Count>
  Count count(Count given) const {
    return is_derived_ ? 1 : given;
  }
  MPI_Datatype datatype() const { return datatype_; }

 private:
  MPI_Datatype datatype_;
  bool is_derived_ = false;
  bool is_usable_ = true;
};

}  // namespace plumb::fortran
