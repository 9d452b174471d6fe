#pragma once

#include <cstdint>
#include <vector>

namespace plumb {

// Distinct non-negative numbers, one for each rank: an offset and stride where those fit, else an
// array. Immutable.
class RankMap {
 public:
  RankMap() = default;
  RankMap(int size, int offset, int stride = 1)
      : size_(size), offset_(size > 0 ? offset : 0), stride_(size > 1 ? stride : 1) {}
  explicit RankMap(std::vector<int> values);

  int size() const { return size_; }
  int operator[](int rank) const { return stride_ ? offset_ + rank * stride_ : values_[rank]; }
  // The rank that maps to `value`, or -1. An array builds an index on first use.
  int find(int value) const;

  bool is_strided() const { return stride_ != 0; }
  int offset() const { return offset_; }
  int stride() const { return stride_; }

  // The map whose rank r is (*this)[ranks[r]].
  RankMap select(const RankMap& ranks) const;
  bool operator==(const RankMap& other) const;

 private:
  int size_ = 0;
  int offset_ = 0;
  int stride_ = 1;  // 0 for an array
  std::vector<int> values_;
  mutable std::vector<int> ranks_by_value_;
};

}  // namespace plumb
