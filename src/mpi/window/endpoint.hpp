#pragma once

#include <cstdlib>

#include "src/mpi/window/epochs.hpp"
#include "src/mpi/window/node_area.hpp"

namespace plumb::mpi {

// One rank's working end of a window: the memory, the way to the other ranks, and the epochs.
class Endpoint {
 public:
  // Collective over `comm`, the window's private duplicate; fails on all ranks or none. Each rank
  // passes the arrangement that it asks for.
  Endpoint(Ref<Comm> comm, const Exposure& exposure, Arrangement wanted);

  Comm& comm() const { return *comm_; }
  const Exposure& exposure() const { return exposure_; }
  const Parts& parts() const { return parts_; }
  Path& path() const { return *path_; }
  Epochs& epochs() { return *epochs_; }
  // Where the caller can load and store all of a rank's part, or null.
  std::byte* mapped_base(int rank) const { return area_ ? area_->mapped_base(rank) : nullptr; }
  // The same as the application is told it: null for an empty part of a noncontiguous shared
  // window.
  std::byte* reported_base(int rank) const;
  SpinLock& guard_of(int rank) const { return (*area_)[rank].guard; }

  bool has_rank(int rank) const { return rank >= 0 && rank < size_; }
  // Raises MPI_ERR_RANK unless it is a rank of the window.
  void check_rank(int rank, const char* argument) const {
    if (!has_rank(rank)) [[unlikely]]
      raise(MPI_ERR_RANK, "{} is {}, but the window has {} ranks", argument, rank, size_);
  }

 private:
  void share_area(Arrangement wanted);
  bool all_parts_are_mapped();
  void allocate_privately(size_t alignment);

  Ref<Comm> comm_;
  int size_;
  bool is_contiguous_ = false;
  Exposure exposure_;
  Parts parts_;
  std::optional<NodeArea> area_;
  std::unique_ptr<void, decltype(&std::free)> memory_{nullptr, &std::free};
  std::unique_ptr<Path> path_;
  std::optional<Epochs> epochs_;
};

}  // namespace plumb::mpi
