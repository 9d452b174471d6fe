#pragma once

#include <vector>

#include "src/mpi/window/access.hpp"

namespace plumb::mpi {

// The memory attached to one rank of a dynamic window.
class Regions {
 public:
  struct Region {
    uint64_t start;
    uint64_t end;
  };

  Regions() = default;
  // Another process's `list()`.
  explicit Regions(std::vector<Region> list) : list_(std::move(list)) {}

  void attach(const void* base, size_t bytes);
  void detach(const void* base);
  // Every byte is attached. A datatype's gaps need not be.
  bool cover(const Place& place) const;
  // In ascending order, with no overlap.
  const std::vector<Region>& list() const { return list_; }

 private:
  bool cover(Place::Span span) const;

  std::vector<Region> list_;
  // The bases of attachments of no bytes, which may lie anywhere.
  std::vector<const void*> empty_;
};

}  // namespace plumb::mpi
