#pragma once

#include "device/collective/algorithm/parts.hpp"

namespace plumb {

// The packed blocks of a rank's subtree in a binomial gather or scatter, by place.
class SubtreeBlocks {
 public:
  SubtreeBlocks(Team team, int root)
      : rotation(team.size(), root),
        place(rotation.place_of(team.rank())),
        tree(team.size(), place, 2),
        offsets_(team.pool(), tree.end() - place + 1) {}

  // First every block's size is filled in, locally or by a message.
  size_t& size(int at) const { return offsets_[at - place + 1]; }
  Buffer sizes(int first, int end) const { return {&size(first), (end - first) * sizeof(size_t)}; }
  // This ends the use of sizes.
  void allocate(Pool& pool) {
    for (int at = place; at < tree.end(); ++at) size(at) += offsets_[at - place];
    data_ = Scratch(pool, offsets_[tree.end() - place]);
  }
  Buffer blocks(int first, int end) const {
    return {data_.data() + offsets_[first - place],
            offsets_[end - place] - offsets_[first - place]};
  }

  const Rotation rotation;
  const int place;
  const KnomialTree tree;

 private:
  ScratchArray<size_t> offsets_;
  Scratch data_;
};

}  // namespace plumb
