#pragma once

#include <span>
#include <vector>

#include "src/mpi/construction/construction.hpp"

namespace plumb::mpi {

// Collective. Replaces each value with the greatest that any rank has there.
void take_greatest(Comm& comm, std::span<int64_t> values);

// The size and displacement unit of each rank's part of a window. Where all are alike, as they
// usually are, it holds one entry.
class Parts {
 public:
  struct Part {
    int64_t bytes;
    int64_t unit;
  };

  // Collective.
  Parts(Comm& comm, Part own);
  const Part& operator[](int rank) const { return parts_[parts_.size() == 1 ? 0 : rank]; }

 private:
  std::vector<Part> parts_;
};

}  // namespace plumb::mpi
