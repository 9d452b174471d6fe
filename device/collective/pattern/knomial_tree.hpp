#pragma once

#include <algorithm>
#include <cstdint>

// This folder has the shapes that algorithms follow, as arithmetic on ranks with no communication.
namespace plumb {

// Places count round the ring from a root, which is place 0.
class Rotation {
 public:
  Rotation(int size, int root) : size_(size), root_(root) {}
  int place_of(int rank) const { return rank >= root_ ? rank - root_ : rank + (size_ - root_); }
  int rank_at(int place) const {
    return place < size_ - root_ ? place + root_ : place - (size_ - root_);
  }

 private:
  int size_;
  int root_;
};

// One place's view of a k-nomial tree. Its parent is the place with the lowest non-zero digit, in
// base `radix`, cleared; so every subtree is a run of consecutive places.
class KnomialTree {
 public:
  struct Subtree {
    int first;
    int end;
  };

  KnomialTree(int size, int place, int radix) : place_(place), radix_(radix) {
    int64_t span = 1;
    while (span < size && place % (span * radix) == 0) span *= radix;
    parent_ = place - static_cast<int>(place % (span * radix));
    end_ = static_cast<int>(std::min<int64_t>(size, place + span));
    for (int64_t weight = 1; place + weight < end_; weight *= radix)
      children_ += static_cast<int>(std::min<int64_t>(radix - 1, (end_ - place - 1) / weight));
  }

  // Not for place 0.
  int parent() const { return parent_; }
  // One past the last place below this one.
  int end() const { return end_; }
  int children() const { return children_; }
  // In ascending order, so the smallest subtrees come first.
  Subtree child(int index) const {
    int64_t weight = 1;
    for (; index >= radix_ - 1; index -= radix_ - 1) weight *= radix_;
    const int64_t first = place_ + (index + 1) * weight;
    return {static_cast<int>(first), static_cast<int>(std::min<int64_t>(end_, first + weight))};
  }

 private:
  int place_;
  int radix_;
  int parent_;
  int end_;
  int children_ = 0;
};

}  // namespace plumb
