#include "tests/api/local/trial.hpp"

namespace plumb::v1::test {
namespace {

size_t end_of(const std::vector<Block>& blocks) {
  size_t end = 0;
  for (const Block& block : blocks) end = std::max(end, block.offset + block.count);
  return end;
}

}  // namespace

Values::Values(Spacing spacing, size_t count)
    : spacing_(spacing),
      count_(count),
      memory_(spacing == Spacing::whole ? count : 2 * count, untouched) {
  for (size_t index = 0; index < count && spacing == Spacing::indexed; ++index)
    places_.push_back({place_of(index), 1});
}

size_t Values::place_of(size_t index) const {
  if (spacing_ == Spacing::whole) return index;
  return 2 * (spacing_ == Spacing::strided ? index : count_ - 1 - index);
}

Output Values::part(Block block) {
  if (block.count == 0) return {memory_.data(), 0};
  if (spacing_ == Spacing::indexed)
    return Output(memory_).indexed(std::span(places_).subspan(block.offset, block.count));
  const std::span rest = std::span(memory_).subspan(place_of(block.offset));
  return spacing_ == Spacing::whole ? Output(rest.first(block.count))
                                    : Output(rest).strided(block.count, 1, 2);
}

size_t Values::damaged_gaps() const {
  size_t damaged = 0;
  for (size_t at = 1; at < memory_.size() && spacing_ != Spacing::whole; at += 2)
    damaged += memory_[at] != untouched;
  return damaged;
}

std::vector<Trial::Kind> Trial::kinds(size_t count, Spacing spacing) {
  using enum Collective;
  std::vector<Kind> all;
  for (size_t index = 0; index < collective_count; ++index) {
    const auto collective = static_cast<Collective>(index);
    if (collective != bcast) all.push_back({collective, count, spacing, false});
    if ((collective >= bcast && collective <= exscan) || collective == alltoall ||
        collective == alltoallv)
      all.push_back({collective, count, spacing, true});
  }
  return all;
}

Trial::Trial(const Geometry& geometry, const Kind& kind)
    : kind_(kind),
      rank_(geometry.rank()),
      size_(geometry.size()),
      root_(size_ - 1),
      call_(plan()) {}

// A longer output takes another path through the library, so odd counts get an element to spare.
void Trial::allocate(size_t in, size_t out) {
  in_ = {kind_.spacing, in};
  if (!kind_.is_in_place) out_ = {kind_.spacing, out + kind_.count % 2};
  origins_.resize(result().size());
}

void Trial::expect(Block block, Origin first) {
  for (size_t index = 0; index < block.count; ++index, ++first.index)
    origins_[block.offset + index] = first;
}

// What `rank` has for each rank. Blocks that vary lie backwards with gaps, and some are empty.
std::vector<Block> Trial::blocks_for(int rank, bool varies) const {
  std::vector<Block> blocks(size_);
  for (int peer = 0; peer < size_; ++peer)
    blocks[peer] = varies ? Block{(size_ - 1 - peer) * (2 * kind_.count + 1),
                                  (rank + peer + 1) % 3 * kind_.count}
                          : Block{peer * kind_.count, kind_.count};
  return blocks;
}

Call Trial::plan() {
  switch (kind_.collective) {
    using enum Collective;
    case barrier: return Call::barrier();
    case bcast:
      allocate(kind_.count, 0);
      expect({0, kind_.count}, {root_, root_ + 1});
      return Call::broadcast(in_.all(), root_);
    case reduce:
    case allreduce:
    case scan:
    case exscan: return plan_reduction();
    case reduce_scatter:
    case reduce_scatter_block: return plan_reduce_scatter();
    case gather:
    case gatherv:
    case allgather:
    case allgatherv: return plan_gather();
    case scatter:
    case scatterv: return plan_scatter();
    default: return plan_all_to_all();
  }
}

Call Trial::plan_reduction() {
  allocate(kind_.count, kind_.count);
  const auto over = [&](int ranks) { expect({0, kind_.count}, {0, ranks}); };
  const Output out = result().all();
  switch (kind_.collective) {
    case Collective::reduce:
      over(rank_ == root_ ? size_ : 0);
      return Call::reduce(in_.all(), rank_ == root_ ? out : Output(), Combine::sum, root_);
    case Collective::scan: over(rank_ + 1); return Call::scan(in_.all(), out, Combine::sum);
    case Collective::exscan: over(rank_); return Call::exclusive_scan(in_.all(), out, Combine::sum);
    default: over(size_); return Call::all_reduce(in_.all(), out, Combine::sum);
  }
}

Call Trial::plan_reduce_scatter() {
  const bool varies = kind_.collective == Collective::reduce_scatter;
  size_t total = 0;
  size_t before = 0;
  for (const Block& block : blocks_for(0, varies)) {
    if (std::ssize(counts_) == rank_) before = total;
    total += counts_.emplace_back(block.count);
  }
  allocate(total, counts_[rank_]);
  expect({0, counts_[rank_]}, {0, size_, before});
  return varies ? Call::reduce_scatter(in_.all(), result().all(), counts_, Combine::sum)
                : Call::reduce_scatter(in_.all(), result().all(), Combine::sum);
}

Call Trial::plan_gather() {
  using enum Collective;
  const bool to_all = kind_.collective == allgather || kind_.collective == allgatherv;
  const bool varies = kind_.collective == gatherv || kind_.collective == allgatherv;
  blocks_ = blocks_for(0, varies);
  allocate(blocks_[rank_].count, end_of(blocks_));
  if (!to_all && rank_ != root_)
    return varies ? Call::gather(in_.all(), {}, {}, root_) : Call::gather(in_.all(), {}, root_);
  for (int peer = 0; peer < size_; ++peer) expect(blocks_[peer], {peer, peer + 1});
  if (to_all)
    return varies ? Call::all_gather(in_.all(), out_.all(), blocks_)
                  : Call::all_gather(in_.all(), out_.all());
  return varies ? Call::gather(in_.all(), out_.all(), blocks_, root_)
                : Call::gather(in_.all(), out_.all(), root_);
}

Call Trial::plan_scatter() {
  const bool varies = kind_.collective == Collective::scatterv;
  blocks_ = blocks_for(0, varies);
  const Block mine{0, blocks_[rank_].count};
  allocate(rank_ == root_ ? end_of(blocks_) : 0, mine.count);
  expect(mine, {root_, root_ + 1, blocks_[rank_].offset});
  return varies ? Call::scatter(in_.all(), blocks_, out_.part(mine), root_)
                : Call::scatter(in_.all(), out_.part(mine), root_);
}

Call Trial::plan_all_to_all() {
  const bool varies = kind_.collective != Collective::alltoall;
  blocks_ = blocks_for(rank_, varies);
  allocate(end_of(blocks_), end_of(blocks_));
  for (int peer = 0; peer < size_; ++peer) {
    expect(blocks_[peer], {peer, peer + 1, blocks_for(peer, varies)[rank_].offset});
    inputs_.push_back(in_.part(blocks_[peer]));
    outputs_.push_back(result().part(blocks_[peer]));
  }
  if (kind_.collective == Collective::alltoallw) return Call::all_to_each(inputs_, outputs_);
  if (kind_.is_in_place)
    return varies ? Call::all_to_all_in_place(in_.all(), blocks_)
                  : Call::all_to_all_in_place(in_.all());
  return varies ? Call::all_to_all(in_.all(), blocks_, out_.all(), blocks_)
                : Call::all_to_all(in_.all(), out_.all());
}

int64_t Trial::value(int rank, size_t index) const {
  return (rank + 1) * (1000003 + static_cast<int64_t>(index)) + run_;
}

void Trial::refill() {
  ++run_;
  out_.clear();
  for (size_t index = 0; index < in_.size(); ++index) in_[index] = value(rank_, index);
}

testing::AssertionResult Trial::is_right() {
  const auto failure = [&] {
    return testing::AssertionFailure()
           << name_of(kind_.collective) << " of " << kind_.count << ", spacing "
           << static_cast<int>(kind_.spacing) << (kind_.is_in_place ? ", in place" : "")
           << ", on rank " << rank_ << " of " << size_ << ": ";
  };
  for (size_t index = 0; index < origins_.size(); ++index) {
    const Origin origin = origins_[index];
    int64_t expected = 0;
    for (int rank = origin.first_rank; rank < origin.end_rank; ++rank)
      expected += value(rank, origin.index);
    if (expected == 0) expected = kind_.is_in_place ? value(rank_, index) : Values::untouched;
    if (result()[index] != expected)
      return failure() << "element " << index << " is " << result()[index] << ", not " << expected;
  }
  if (in_.damaged_gaps() + out_.damaged_gaps() != 0) return failure() << "it wrote in a gap";
  return testing::AssertionSuccess();
}

}  // namespace plumb::v1::test
