#include "device/collective/area/arrival_tree.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "device/platform/topology.hpp"

namespace plumb {

class ArrivalTree::Builder {
 public:
  enum Level { numa_nodes, domains, members };
  using Members = std::span<const int>;

  Builder(ArrivalTree& tree, const std::vector<int>& domain_of, int member)
      : tree_(tree), domain_of_(domain_of), member_(member) {}

  // The runs of `sorted` that are alike at a level.
  std::vector<Members> groups_in(Members sorted, Level level) const {
    const auto key = [&](int member) {
      const int domain = domain_of_[member];
      return level == numa_nodes ? Topology::numa_node_of(domain)
             : level == domains  ? domain
                                 : member;
    };
    std::vector<Members> groups;
    for (size_t first = 0, end = 1; end <= sorted.size(); ++end)
      if (end == sorted.size() || key(sorted[end]) != key(sorted[first]))
        groups.push_back(sorted.subspan(first, end - first)), first = end;
    return groups;
  }

  // Joins the groups in as few levels as the radix allows. True if the member is among them.
  bool join(std::span<const Members> groups, Level level) {
    if (groups.size() == 1) {
      if (level == members) return groups[0][0] == member_;
      const auto below = static_cast<Level>(level + 1);
      return join(groups_in(groups[0], below), below);
    }
    size_t most_in_subtree = 1;
    while (most_in_subtree * radix < groups.size()) most_in_subtree *= radix;
    const size_t arity = (groups.size() + most_in_subtree - 1) / most_in_subtree;
    Junction junction{
        .arity = static_cast<int>(arity), .own = -1, .joins_domains = level != members};
    for (size_t index = 0; index < arity; ++index) {
      const size_t first = groups.size() * index / arity;
      junction.subtrees[index] = groups[first][0];
      if (join(groups.subspan(first, groups.size() * (index + 1) / arity - first), level))
        junction.own = static_cast<int>(index);
    }
    junction.number = tree_.junctions();
    tree_.all_.push_back(junction);
    if (junction.own >= 0) tree_.path_.push_back(junction);
    return junction.own >= 0;
  }

 private:
  ArrivalTree& tree_;
  const std::vector<int>& domain_of_;
  int member_;
};

ArrivalTree::ArrivalTree(const std::vector<int>& domains, int member) {
  std::vector<int> sorted(domains.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::sort(sorted.begin(), sorted.end(),
            [&](int a, int b) { return std::pair(domains[a], a) < std::pair(domains[b], b); });
  Builder builder(*this, domains, member);
  builder.join(builder.groups_in(sorted, Builder::numa_nodes), Builder::numa_nodes);
  top_ = sorted[0];
  std::erase_if(sorted, [&](int other) { return domains[other] != domains[member]; });
  neighbours_ = RankMap(std::move(sorted));
}

}  // namespace plumb
