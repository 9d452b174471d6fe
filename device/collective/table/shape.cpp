#include "device/collective/table/shape.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace plumb {
namespace {

// Ranks that have equal keys, with groups numbered in order of first appearance.
struct Grouping {
  template <class Key>
  Grouping(int ranks, Key key_of) : groups(ranks) {
    std::map<uint64_t, int> numbers;
    for (int rank = 0; rank < ranks; ++rank) {
      const auto [entry, is_new] = numbers.try_emplace(key_of(rank), count());
      if (is_new) {
        leaders.push_back(rank);
        sizes.push_back(0);
      }
      groups[rank] = entry->second;
      ++sizes[entry->second];
    }
  }
  int count() const { return static_cast<int>(leaders.size()); }
  bool in_order() const { return std::is_sorted(groups.begin(), groups.end()); }

  std::vector<int> groups;
  std::vector<int> leaders;
  std::vector<int> sizes;
};

Grouping by_node(const ConnectionTable& members, const Directory& directory) {
  return {members.size(), [&](int rank) { return directory.node_of(members[rank]); }};
}

Grouping by_domain(const ConnectionTable& members, const Directory& directory) {
  return {members.size(), [&](int rank) { return directory.domain_of(members[rank]); }};
}

// The nodes of a strided table, in a job that fills its nodes in order, found without a walk.
class StridedNodes {
 public:
  static bool can_describe(const ConnectionTable& members, const Directory& directory) {
    return members.processes().is_strided() && directory.own_job().ranks_per_node() != 0 &&
           directory.in_own_job(members[0]) && directory.in_own_job(members[members.size() - 1]);
  }

  StridedNodes(const RankMap& processes, int per_node)
      : ranks_(processes.size()),
        per_node_(per_node),
        stride_(std::min(std::abs(processes.stride()), per_node)),
        start_(processes.stride() > 0 ? processes.offset() % per_node
                                      : per_node - 1 - processes.offset() % per_node) {}

  int count() const { return static_cast<int>((start_ + (ranks_ - 1) * stride_) / per_node_) + 1; }
  int first_on(int node) const {
    const int64_t rank = (node * per_node_ - start_ + stride_ - 1) / stride_;
    return static_cast<int>(std::clamp<int64_t>(rank, 0, ranks_));
  }

  Shape shape() const {
    const int nodes = count();
    const int first = first_on(1);
    const int last = static_cast<int>(ranks_) - first_on(nodes - 1);
    Shape shape{static_cast<int>(ranks_), nodes, std::min(first, last), std::max(first, last)};
    if (const int inner = nodes - 2; inner > 0) {
      // Inner nodes differ by at most one rank.
      const int ranks = shape.ranks - first - last;
      shape.least_per_node = std::min(shape.least_per_node, ranks / inner);
      shape.most_per_node = std::max(shape.most_per_node, (ranks + inner - 1) / inner);
    }
    return shape;
  }

  RankMap leaders() const {
    if (per_node_ % stride_ == 0 && start_ < stride_) return {count(), 0, first_on(1)};
    std::vector<int> ranks(count());
    for (int node = 0; node < count(); ++node) ranks[node] = first_on(node);
    return RankMap(std::move(ranks));
  }

 private:
  int64_t ranks_;
  int64_t per_node_;
  int64_t stride_;  // any stride that leaves the node gives each rank its own
  int64_t start_;   // rank 0's distance from the edge of its node that the ranks move away from
};

Shape shape_of_nodes(const ConnectionTable& members, const Directory& directory) {
  const int ranks = members.size();
  const Job& job = directory.own_job();
  if (StridedNodes::can_describe(members, directory)) {
    if (job.ranks_per_node() >= job.size()) return {ranks, 1, ranks, ranks};
    return StridedNodes(members.processes(), job.ranks_per_node()).shape();
  }
  int together = 1;
  const uint64_t first_node = directory.node_of(members[0]);
  while (together < ranks && directory.node_of(members[together]) == first_node) ++together;
  if (together == ranks) return {ranks, 1, ranks, ranks};
  const Grouping nodes = by_node(members, directory);
  const auto [least, most] = std::minmax_element(nodes.sizes.begin(), nodes.sizes.end());
  return {ranks, nodes.count(), *least, *most, 1, nodes.in_order()};
}

}  // namespace

Shape Shape::of(const ConnectionTable& members, const Directory& directory) {
  Shape shape = shape_of_nodes(members, directory);
  if (shape.nodes == 1 && shape.ranks > 1 && directory.has_domains()) {
    const Grouping domains = by_domain(members, directory);
    shape.domains = domains.count();
    shape.in_order = domains.in_order();
  }
  return shape;
}

Hierarchy::Hierarchy(const ConnectionTable& members, const Directory& directory, int rank) {
  const bool one_node = shape_of_nodes(members, directory).nodes == 1;
  if (!one_node && StridedNodes::can_describe(members, directory)) {
    leaders_ = StridedNodes(members.processes(), directory.own_job().ranks_per_node()).leaders();
  } else {
    Grouping grouping = one_node ? by_domain(members, directory) : by_node(members, directory);
    if (!grouping.in_order()) groups_ = std::move(grouping.groups);
    leaders_ = RankMap(std::move(grouping.leaders));
  }

  const int group = group_of(rank);
  const bool runs_to_end = !groups_.empty() || group + 1 == leaders_.size();
  const int end = runs_to_end ? members.size() : leaders_[group + 1];
  const int own_domain = directory.domain_of(members[rank]);
  std::vector<int> group_members;
  std::vector<int> neighbours;
  std::vector<int> domains;
  std::vector<int> domain_leaders;
  for (int other = leaders_[group]; other < end; ++other) {
    if (!groups_.empty() && groups_[other] != group) continue;
    group_members.push_back(other);
    const int domain = directory.domain_of(members[other]);
    if (domain == own_domain) neighbours.push_back(other);
    if (std::find(domains.begin(), domains.end(), domain) != domains.end()) continue;
    domains.push_back(domain);
    domain_leaders.push_back(other);
  }
  own_group_.ranks = RankMap(std::move(group_members));
  own_group_.place = own_group_.ranks.find(rank);
  add_tier(std::move(neighbours), rank);
  add_tier(std::move(domain_leaders), rank);
}

void Hierarchy::add_tier(std::vector<int> ranks, int rank) {
  RankMap map(std::move(ranks));
  const int place = map.find(rank);
  if (map.size() > 1 && place >= 0) tiers_.push_back({std::move(map), place});
}

const Hierarchy& Hierarchy::of(const ConnectionTable& members, const Directory& directory,
                               int rank) {
  Ref<Counted>& cache = members.locality_cache();
  if (!cache) cache = make_ref<Hierarchy>(members, directory, rank);
  return static_cast<const Hierarchy&>(*cache);
}

int Hierarchy::group_of(int rank) const {
  if (!groups_.empty()) return groups_[rank];
  int group = 0;
  for (int end = leaders_.size(); end - group > 1;) {
    const int middle = std::midpoint(group, end);
    (leaders_[middle] <= rank ? group : end) = middle;
  }
  return group;
}

}  // namespace plumb
