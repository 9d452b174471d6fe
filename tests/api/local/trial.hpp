#pragma once

#include "tests/api/support.hpp"

namespace plumb::v1::test {

enum class Spacing { whole, strided, indexed };

// Numbers in memory: side by side, in every other place, or in those places backwards.
class Values {
 public:
  static constexpr int64_t untouched = -1;

  Values() = default;
  Values(Spacing spacing, size_t count);

  size_t size() const { return count_; }
  int64_t& operator[](size_t index) { return memory_[place_of(index)]; }
  Output all() { return part({0, count_}); }
  Output part(Block block);
  void clear() { std::fill(memory_.begin(), memory_.end(), untouched); }
  size_t damaged_gaps() const;

 private:
  size_t place_of(size_t index) const;

  Spacing spacing_ = Spacing::whole;
  size_t count_ = 0;
  std::vector<int64_t> memory_;
  std::vector<Block> places_;
};

// One rank's part in a collective, with its data and the result that it must have.
class Trial {
 public:
  struct Kind {
    Collective collective;
    size_t count;
    Spacing spacing;
    bool is_in_place;
  };
  // Every collective, and again in place where it can be.
  static std::vector<Kind> kinds(size_t count, Spacing spacing);

  Trial(const Geometry& geometry, const Kind& kind);

  const Call& call() const { return call_; }
  // Other numbers for each run.
  void refill();
  testing::AssertionResult is_right();

 private:
  // The sum of one element of the inputs of some ranks; of none if it must stay untouched.
  struct Origin {
    int first_rank = 0;
    int end_rank = 0;
    size_t index = 0;
  };

  Call plan();
  Call plan_reduction();
  Call plan_reduce_scatter();
  Call plan_gather();
  Call plan_scatter();
  Call plan_all_to_all();
  void allocate(size_t in, size_t out);
  void expect(Block block, Origin first);
  std::vector<Block> blocks_for(int rank, bool varies) const;
  Values& result() { return kind_.is_in_place ? in_ : out_; }
  int64_t value(int rank, size_t index) const;

  const Kind kind_;
  const int rank_;
  const int size_;
  const int root_;
  int run_ = 0;
  Values in_;
  Values out_;
  std::vector<Origin> origins_;
  std::vector<Block> blocks_;
  std::vector<size_t> counts_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  const Call call_;
};

}  // namespace plumb::v1::test
