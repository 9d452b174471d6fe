#pragma once

#include <array>
#include <vector>

#include "device/connection/rank_map.hpp"
#include "device/core/ref.hpp"

namespace plumb {

// One member's view of the tree in which an area's members meet. The members of a cache domain meet
// first, then the domains of a NUMA node, and then the nodes, so that little crosses between them.
// A subtree is named by its first member. The tree also says how a reduction is bracketed.
class ArrivalTree : public Counted {
 public:
  static constexpr int radix = 4;
  struct Junction {
    // Counts the junctions of the whole tree.
    int number;
    int arity;
    std::array<int, radix> subtrees;
    // Which of those holds this member.
    int own;
    // Its members are in more than one domain.
    bool joins_domains;
  };

  // `domains` has a Topology::domain_of for each member.
  ArrivalTree(const std::vector<int>& domains, int member);

  // From this member up to the top.
  const std::vector<Junction>& path() const { return path_; }
  int junctions() const { return static_cast<int>(all_.size()); }
  // The first member of all.
  int top() const { return top_; }
  // The members of this one's domain.
  const RankMap& neighbours() const { return neighbours_; }
  bool has_domains() const { return !all_.empty() && all_.back().joins_domains; }

  enum Part { whole, own_domain, across_domains };
  // Calls `merge(left, right, is_last)` to reduce subtree `right` into subtree `left`.
  template <class Merge>
  void fold(Part part, Merge merge) const {
    for (const Junction& junction : all_) {
      if (part != whole && (junction.joins_domains != (part == across_domains) ||
                            (part == own_domain && neighbours_.find(junction.subtrees[0]) < 0)))
        continue;
      for (int index = 1; index < junction.arity; ++index)
        merge(junction.subtrees[0], junction.subtrees[index],
              &junction == &all_.back() && index + 1 == junction.arity);
    }
  }

 private:
  class Builder;
  std::vector<Junction> path_;
  // Each after those below it.
  std::vector<Junction> all_;
  int top_;
  RankMap neighbours_;
};

}  // namespace plumb
