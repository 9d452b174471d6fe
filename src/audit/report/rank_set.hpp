#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plumb::audit {

// A set of ranks, or of tags, in bounded memory. It stays exact for ranges, strides and repeated
// blocks; of a scattered set it lists the lowest members and counts the rest.
class RankSet {
 public:
  static constexpr size_t most_runs = 64;

  // `repeats` blocks of `width` consecutive ranks, whose starts are `stride` apart.
  struct Run {
    int64_t first = 0;
    int64_t width = 1;
    int64_t stride = 0;
    int64_t repeats = 1;

    int64_t start_of(int64_t block) const { return first + block * stride; }
    int64_t last() const { return start_of(repeats - 1) + width - 1; }
    bool operator==(const Run&) const = default;
  };

  RankSet() = default;
  explicit RankSet(int rank) : runs_{{rank}} {}
  RankSet(std::vector<Run> runs, int64_t unlisted) : runs_(std::move(runs)), unlisted_(unlisted) {}
  static RankSet of(std::vector<int> ranks);

  // Unlisted members of two different sets are taken to differ.
  void add(const RankSet& other);

  bool empty() const { return runs_.empty(); }
  int64_t size() const;
  const std::vector<Run>& runs() const { return runs_; }
  int64_t unlisted() const { return unlisted_; }
  bool operator==(const RankSet&) const = default;

  // Such as "0-3,7" and "0,2,...,510", with at most `shown` runs and then "and 12 more".
  std::string text(size_t shown = 6) const;

 private:
  // No block so far starts above `first`.
  void append(int64_t first, int64_t end);
  void push(int64_t first, int64_t width);

  std::vector<Run> runs_;
  int64_t unlisted_ = 0;
};

}  // namespace plumb::audit
