#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "device/core/ref.hpp"

namespace plumb {

// Arithmetic on sizes and displacements. Each throws Fault::invalid_argument past 63 bits.
int64_t checked_sum(int64_t left, int64_t right);
int64_t checked_difference(int64_t left, int64_t right);
int64_t checked_product(int64_t left, int64_t right);

// Where a sequence of bytes lies, relative to an address: one run, or a shared tree of repeats and
// lists. A tree is as large as the description that it was built from, however many runs it covers.
// Building throws Fault::invalid_argument on overflow, and past `max_depth`.
class Pattern {
 public:
  // Bounds the recursion of every traversal.
  static constexpr int max_depth = 1152;

  struct Node : Counted {
    bool is_list = false;
    int depth = 0;
    int64_t low = 0;
    int64_t high = 0;
  };

  Pattern() = default;
  static Pattern run(size_t bytes);
  Pattern shifted(int64_t distance) const;
  // `count` copies, each `stride` bytes after the last.
  Pattern repeated(size_t count, int64_t stride) const;

  size_t size() const { return size_; }
  int64_t displacement() const { return displacement_; }
  // The span of the data; both are 0 if there is none.
  int64_t low() const { return displacement_ + (node_ ? node_->low : 0); }
  int64_t high() const {
    return displacement_ + (node_ ? node_->high : static_cast<int64_t>(size_));
  }
  // Null for a single run.
  const Node* node() const { return node_.get(); }

 private:
  friend class PatternList;
  Pattern(Ref<const Node> node, size_t size);
  int depth() const { return node_ ? node_->depth : 0; }

  Ref<const Node> node_;
  int64_t displacement_ = 0;
  size_t size_ = 0;
};

// Joins patterns end to end. Adjacent runs merge, and evenly spaced copies become a repeat.
class PatternList {
 public:
  void append(Pattern part);
  Pattern finish() &&;

 private:
  bool is_evenly_spaced() const;
  std::vector<Pattern> parts_;
};

}  // namespace plumb
