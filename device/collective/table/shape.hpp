#pragma once

#include "device/connection/connection_table.hpp"

namespace plumb {

// All that a choice of algorithm knows of where the ranks are. Every member computes the same.
struct Shape {
  int ranks = 1;
  int nodes = 1;
  int least_per_node = 1;
  int most_per_node = 1;
  // Cache and NUMA domains. They are counted only for a shape on one node.
  int domains = 1;
  // The ranks of each group are consecutive.
  bool in_order = true;

  // Groups are the nodes or, on one node, the domains.
  int groups() const { return nodes > 1 ? nodes : domains; }
  bool operator==(const Shape&) const = default;

  // Each rank on a node of its own, which is also what is assumed of a part of a view.
  static Shape spread(int ranks) { return {ranks, ranks}; }
  // Takes constant time for a strided table of a job that fills its nodes in order.
  static Shape of(const ConnectionTable& members, const Directory& directory);
};

// Who shares a domain and a node with this rank. All ranks here are the table's, in ascending
// order, and the first of each set leads it.
class Hierarchy : public Counted {
 public:
  struct Tier {
    RankMap ranks;
    int place;
  };

  Hierarchy(const ConnectionTable& members, const Directory& directory, int rank);
  // Made on first use, and kept with the table.
  static const Hierarchy& of(const ConnectionTable& members, const Directory& directory, int rank);

  // From this rank up to the leader of its group: its domain, and then, if it leads that and there
  // are several nodes, the leaders of its node's domains. Sets of one are left out.
  const std::vector<Tier>& tiers() const { return tiers_; }
  const Tier& own_group() const { return own_group_; }
  // One for each of the shape's groups.
  const RankMap& leaders() const { return leaders_; }
  int group_of(int rank) const;

 private:
  void add_tier(std::vector<int> ranks, int rank);

  std::vector<Tier> tiers_;
  Tier own_group_;
  RankMap leaders_;
  std::vector<int> groups_;  // by rank; empty when each group's ranks are consecutive
};

}  // namespace plumb
