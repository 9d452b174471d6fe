#pragma once

#include <cstdint>
#include <vector>

#include "device/core/ref.hpp"

namespace plumb {

// The processes that were started together, and where they run. Immutable.
class Job : public Counted {
 public:
  // Nodes filled in rank order, `ranks_per_node` to each. A domain is a set of a node's ranks that
  // share a last-level cache and NUMA node; 0 ranks per domain makes the node one domain.
  Job(uint32_t id, int size, int ranks_per_node, int ranks_per_domain = 0);
  // Any placement, with nodes numbered from 0. `domains` may be empty; its numbers are per node.
  Job(uint32_t id, std::vector<int> nodes, std::vector<int> domains = {});

  // Random and never 0, so that it tells connected jobs apart.
  uint32_t id() const { return id_; }
  int size() const { return size_; }
  // Non-zero when ranks fill nodes in order, so that callers can compute rather than walk.
  int ranks_per_node() const { return ranks_per_node_; }
  int node_of(int rank) const { return ranks_per_node_ ? rank / ranks_per_node_ : nodes_[rank]; }
  int domain_of(int rank) const;
  bool has_domains() const { return ranks_per_domain_ != 0 || !domains_.empty(); }
  // In ascending order.
  std::vector<int> ranks_on(int node) const;

 private:
  uint32_t id_;
  int size_;
  int ranks_per_node_ = 0;
  int ranks_per_domain_ = 0;
  std::vector<int> nodes_;
  std::vector<int> domains_;
};

}  // namespace plumb
