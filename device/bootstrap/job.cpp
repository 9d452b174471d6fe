#include "device/bootstrap/job.hpp"

#include <algorithm>

namespace plumb {

Job::Job(uint32_t id, int size, int ranks_per_node, int ranks_per_domain)
    : id_(id), size_(size), ranks_per_node_(ranks_per_node), ranks_per_domain_(ranks_per_domain) {}

Job::Job(uint32_t id, std::vector<int> nodes, std::vector<int> domains)
    : id_(id), size_(static_cast<int>(nodes.size())), domains_(std::move(domains)) {
  if (std::count(domains_.begin(), domains_.end(), 0) == size_) domains_ = {};
  const int first = static_cast<int>(std::count(nodes.begin(), nodes.end(), 0));
  bool in_order = first > 0;
  for (int rank = 0; in_order && rank < size_; ++rank) in_order = nodes[rank] == rank / first;
  if (in_order)
    ranks_per_node_ = first;
  else
    nodes_ = std::move(nodes);
}

int Job::domain_of(int rank) const {
  if (!domains_.empty()) return domains_[rank];
  return ranks_per_domain_ ? rank % ranks_per_node_ / ranks_per_domain_ : 0;
}

std::vector<int> Job::ranks_on(int node) const {
  const int first = node * ranks_per_node_;
  const int end = ranks_per_node_ ? std::min(size_, first + ranks_per_node_) : size_;
  std::vector<int> ranks;
  for (int rank = first; rank < end; ++rank)
    if (node_of(rank) == node) ranks.push_back(rank);
  return ranks;
}

}  // namespace plumb
