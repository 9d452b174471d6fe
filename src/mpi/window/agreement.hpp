#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/mpi/comm/construction.hpp"

namespace plumb::mpi {

// Each of these is collective over `comm`.

// Replaces each value with the greatest that any rank has there.
void take_greatest(Comm& comm, std::span<int64_t> values);
// Raises on every rank if any has a failure.
void share_failure(Comm& comm, const std::optional<Failure>& own);

// Runs a step that may fail on some ranks, and makes it fail on all.
template <class Step>
void all_or_none(Comm& comm, Step step) {
  std::optional<Failure> failure;
  try {
    step();
  } catch (...) {
    failure = current_failure();
  }
  share_failure(comm, failure);
}

// The size and displacement unit of each rank's part of a window. Where all are alike, as they
// usually are, it holds one entry.
class Parts {
 public:
  struct Part {
    int64_t bytes;
    int64_t unit;
  };

  Parts(Comm& comm, Part own);
  const Part& operator[](int rank) const { return parts_[parts_.size() == 1 ? 0 : rank]; }

 private:
  std::vector<Part> parts_;
};

}  // namespace plumb::mpi
