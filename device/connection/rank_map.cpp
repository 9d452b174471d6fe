#include "device/connection/rank_map.hpp"

#include <algorithm>
#include <numeric>

namespace plumb {

RankMap::RankMap(std::vector<int> values) : size_(static_cast<int>(values.size())) {
  if (size_ > 0) offset_ = values[0];
  if (size_ > 1) stride_ = values[1] - values[0];
  for (int rank = 2; rank < size_ && stride_ != 0; ++rank)
    if (values[rank] - values[rank - 1] != stride_) stride_ = 0;
  if (stride_ == 0) values_ = std::move(values);
}

int RankMap::find(int value) const {
  if (is_strided()) {
    const int64_t distance = int64_t{value} - offset_;
    const int64_t rank = distance / stride_;
    return distance % stride_ == 0 && rank >= 0 && rank < size_ ? static_cast<int>(rank) : -1;
  }
  if (ranks_by_value_.empty()) {
    ranks_by_value_.resize(size_);
    std::iota(ranks_by_value_.begin(), ranks_by_value_.end(), 0);
    std::sort(ranks_by_value_.begin(), ranks_by_value_.end(),
              [this](int a, int b) { return values_[a] < values_[b]; });
  }
  const auto found = std::partition_point(ranks_by_value_.begin(), ranks_by_value_.end(),
                                          [&](int rank) { return values_[rank] < value; });
  return found != ranks_by_value_.end() && values_[*found] == value ? *found : -1;
}

RankMap RankMap::select(const RankMap& ranks) const {
  if (ranks.size() == 0) return {};
  if (is_strided() && ranks.is_strided())
    return {ranks.size(), (*this)[ranks.offset()], stride_ * ranks.stride()};
  std::vector<int> values(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) values[rank] = (*this)[ranks[rank]];
  return RankMap(std::move(values));
}

bool RankMap::operator==(const RankMap& other) const {
  return size_ == other.size_ && offset_ == other.offset_ && stride_ == other.stride_ &&
         values_ == other.values_;
}

}  // namespace plumb
