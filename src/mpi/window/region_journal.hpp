#pragma once

#include <span>
#include <vector>

#include "src/mpi/window/regions.hpp"

namespace plumb::mpi {

// A rank's regions, with the list of changes that made them. Other ranks read the list from its
// memory, each from where it last stopped, and so keep a copy at a constant cost for each change.
class RegionJournal {
 public:
  struct Change {
    void apply_to(Regions& regions) const;

    const void* base;
    // 0 for a detachment.
    size_t bytes;
  };

  // Comes before each change, so that the change, which may be refused, cannot move the list. A
  // list that has filled its memory is written anew, with only the regions that remain.
  void make_room();
  void attach(const void* base, size_t bytes);
  void detach(const void* base);

  const Regions& regions() const { return regions_; }
  std::span<const Change> changes() const { return changes_; }
  // How often the list has been written anew. A reader of an earlier edition must start again.
  uint64_t edition() const { return edition_; }

 private:
  Regions regions_;
  std::vector<Change> changes_;
  uint64_t edition_ = 0;
};

}  // namespace plumb::mpi
