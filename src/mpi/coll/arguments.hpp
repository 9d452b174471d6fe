#pragma once

#include "device/collective/call.hpp"
#include "src/mpi/base/object.hpp"

namespace plumb::mpi {

// The sending or receiving half of a collective's arguments, unchecked: on many ranks it means
// nothing, and may hold anything.
struct Side {
  // Not defaulted: that would make the compiler clear all the arguments with a slow string
  // instruction.
  Side() {}
  Side(const void* buffer, int elements, MPI_Datatype datatype)
      : address(buffer), type(datatype), count(elements) {}
  Side(const void* buffer, const int* elements, const int* offsets, MPI_Datatype datatype)
      : address(buffer), type(datatype), counts(elements), displacements(offsets), varies(true) {}
  Side(const void* buffer, const int* elements, const void* offsets, const MPI_Datatype* datatypes)
      : address(buffer), counts(elements), displacements(offsets), types(datatypes), varies(true) {}

  const void* address = nullptr;
  MPI_Datatype type = nullptr;
  const int* counts = nullptr;
  // Of int, but of MPI_Aint in MPI_Neighbor_alltoallw.
  const void* displacements = nullptr;
  const MPI_Datatype* types = nullptr;
  int count = 0;
  bool varies = false;
};

// A collective's arguments as the application gave them. A broadcast has only `receive`; a
// reduction has its count and datatype on both sides.
struct Arguments {
  Collective collective;
  Side send;
  Side receive;
  MPI_Op op = nullptr;
  int root = 0;
};

}  // namespace plumb::mpi
