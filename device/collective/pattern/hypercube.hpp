#pragma once

#include <bit>
#include <cstddef>

namespace plumb {

// Any number of ranks as the corners of a hypercube. The first ranks form pairs, as many as there
// are ranks past a power of two, and one of each pair stands at the corner for both.
//
// Combining each pair, and then corners 1, 2, 4... apart, keeps rank order. That bracketing depends
// on the number of ranks alone, and is the one that reproducible reductions use.
class Hypercube {
 public:
  // The lower rank of a pair takes the corner, unless the other is `favoured`.
  explicit Hypercube(int size, int favoured = 0)
      : corners_(static_cast<int>(std::bit_floor(static_cast<unsigned>(size)))),
        pairs_(size - corners_),
        favoured_(favoured) {}

  int corners() const { return corners_; }
  int dimensions() const { return std::countr_zero(static_cast<unsigned>(corners_)); }
  int pairs() const { return pairs_; }

  // A paired rank's partner is `rank ^ 1`.
  bool is_paired(int rank) const { return rank < 2 * pairs_; }
  bool sits_out(int rank) const { return rank_at(corner_of(rank)) != rank; }
  int corner_of(int rank) const { return is_paired(rank) ? rank / 2 : rank - pairs_; }
  // The lowest rank that the corner stands for.
  int first_at(int corner) const { return corner < pairs_ ? 2 * corner : corner + pairs_; }
  int rank_at(int corner) const {
    return corner < pairs_ && 2 * corner + 1 == favoured_ ? favoured_ : first_at(corner);
  }

  struct Share {
    size_t first;
    size_t count;
  };
  // What a corner keeps of `count` items after halving them at each distance below `distance`.
  static Share share(size_t count, int corner, int distance) {
    Share kept{0, count};
    for (int bit = 1; bit < distance; bit *= 2) {
      const size_t half = kept.count / 2;
      kept = corner & bit ? Share{kept.first + half, kept.count - half} : Share{kept.first, half};
    }
    return kept;
  }

 private:
  int corners_;
  int pairs_;
  int favoured_;
};

}  // namespace plumb
