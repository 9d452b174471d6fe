#pragma once

#include <map>
#include <set>

#include "src/mpi/window/access.hpp"

namespace plumb::mpi {

// The memory attached to one rank of a dynamic window.
class Regions {
 public:
  // From the end of each region to its start. They do not overlap.
  using Starts = std::map<uint64_t, uint64_t>;

  void attach(const void* base, size_t bytes);
  // Returns how many bytes were attached there.
  size_t detach(const void* base);
  // Every byte is attached. A datatype's gaps need not be.
  bool cover(const Place& place) const;
  const Starts& starts() const { return starts_; }

 private:
  bool cover(Place::Span span) const;

  Starts starts_;
  // The bases of attachments of no bytes, which may lie anywhere.
  std::multiset<const void*> empty_;
};

}  // namespace plumb::mpi
