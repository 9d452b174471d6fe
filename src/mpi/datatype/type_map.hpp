#pragma once

#include "device/data/pattern.hpp"

namespace plumb::mpi {

// The lower and upper bound of a type map.
struct Bounds {
  int64_t lower = 0;
  int64_t upper = 0;
  int32_t alignment = 1;
  // A map with no data and no marker has no say in the bounds of what it becomes part of.
  bool is_empty = true;
  // Set by a marker or by resizing, and so outranking any bound that merely follows from data.
  bool lower_is_marked = false;
  bool upper_is_marked = false;

  void include(const Bounds& other);
};

// The displacements of a datatype without its signature. All of it throws on overflow.
struct TypeMap {
  Pattern pattern;
  Bounds bounds;

  static TypeMap scalar(size_t bytes, size_t alignment);

  int64_t extent() const { return checked_difference(bounds.upper, bounds.lower); }
  TypeMap shifted(int64_t distance) const;
  TypeMap repeated(int64_t count, int64_t stride) const;
  TypeMap repeated(int64_t count) const { return repeated(count, extent()); }
  TypeMap resized(int64_t lower, int64_t extent) const;
  // With an unmarked upper bound raised until the extent is a multiple of the alignment.
  TypeMap padded() const;
};

class TypeMapList {
 public:
  void append(TypeMap part) {
    bounds_.include(part.bounds);
    patterns_.append(std::move(part.pattern));
  }
  TypeMap finish() && { return {std::move(patterns_).finish(), bounds_}; }

 private:
  PatternList patterns_;
  Bounds bounds_;
};

}  // namespace plumb::mpi
