#pragma once

#include "src/mpi/base/front.hpp"

namespace plumb::mpi {

// One rank's part of a window, as the application sees it.
struct Exposure {
  void* base = nullptr;
  int64_t bytes = 0;
  int64_t unit = 1;
  int flavor = MPI_WIN_FLAVOR_CREATE;

  bool is_dynamic() const { return flavor == MPI_WIN_FLAVOR_DYNAMIC; }
  bool is_shared() const { return flavor == MPI_WIN_FLAVOR_SHARED; }
  // The library provides the memory.
  bool is_allocated() const { return flavor == MPI_WIN_FLAVOR_ALLOCATE || is_shared(); }
};

}  // namespace plumb::mpi
