#include "src/audit/report/rank_set.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace plumb::audit {
namespace {

// Walks a set's blocks in ascending order.
class Blocks {
 public:
  explicit Blocks(const RankSet& set) : run_(set.runs().begin()), end_(set.runs().end()) {}
  bool done() const { return run_ == end_; }
  int64_t first() const { return done() ? INT64_MAX : run_->start_of(block_); }
  int64_t end() const { return first() + run_->width; }
  void advance() {
    if (++block_ < run_->repeats) return;
    block_ = 0;
    ++run_;
  }

 private:
  std::vector<RankSet::Run>::const_iterator run_;
  std::vector<RankSet::Run>::const_iterator end_;
  int64_t block_ = 0;
};

std::string block_text(const RankSet::Run& run, int64_t block) {
  const int64_t first = run.start_of(block);
  if (run.width == 1) return std::to_string(first);
  return fmt::format("{}-{}", first, first + run.width - 1);
}

}  // namespace

RankSet RankSet::of(std::vector<int> ranks) {
  std::sort(ranks.begin(), ranks.end());
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  RankSet set;
  for (const int64_t rank : ranks) set.append(rank, rank + 1);
  return set;
}

void RankSet::add(const RankSet& other) {
  if (other.empty() || other == *this) return;
  RankSet all;
  for (Blocks ours(*this), theirs(other); !ours.done() || !theirs.done();) {
    Blocks& lower = ours.first() <= theirs.first() ? ours : theirs;
    all.append(lower.first(), lower.end());
    lower.advance();
  }
  all.unlisted_ += unlisted_ + other.unlisted_;
  *this = std::move(all);
}

void RankSet::append(int64_t first, int64_t end) {
  if (unlisted_ == 0 && !runs_.empty() && first <= runs_.back().last() + 1) {
    // It touches the last block, which leaves its run to grow.
    Run& run = runs_.back();
    end = std::max(end, run.last() + 1);
    first = run.start_of(--run.repeats);
    if (run.repeats == 1) run.stride = 0;
    if (run.repeats == 0) runs_.pop_back();
  }
  push(first, end - first);
}

void RankSet::push(int64_t first, int64_t width) {
  if (unlisted_ == 0 && !runs_.empty() && runs_.back().width == width) {
    Run& run = runs_.back();
    if (run.repeats == 1) run.stride = first - run.first;
    if (first == run.start_of(run.repeats)) {
      ++run.repeats;
      return;
    }
  }
  if (runs_.size() < most_runs)
    runs_.push_back({first, width});
  else
    unlisted_ += width;
}

int64_t RankSet::size() const {
  int64_t size = unlisted_;
  for (const Run& run : runs_) size += run.width * run.repeats;
  return size;
}

std::string RankSet::text(size_t shown) const {
  std::string text;
  int64_t left = size();
  for (size_t index = 0; index < std::min(shown, runs_.size()); ++index) {
    const Run& run = runs_[index];
    left -= run.width * run.repeats;
    for (int64_t block = 0; block < run.repeats; ++block) {
      if (block == 2 && run.repeats > 4) {
        text += ",...";
        block = run.repeats - 1;
      }
      text += (text.empty() ? "" : ",") + block_text(run, block);
    }
  }
  return left == 0 ? text : fmt::format("{} and {} more", text, left);
}

}  // namespace plumb::audit
