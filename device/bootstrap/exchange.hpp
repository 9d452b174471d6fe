#pragma once

#include <functional>

#include "device/bootstrap/bootstrap.hpp"
#include "device/bootstrap/memory_offer.hpp"

namespace plumb {

// A bootstrap for ranks that have only a store of keys and values in common. A rank makes the same
// few calls to that store however large the job is; only rank 0 may make one for each node.
class ExchangeBootstrap : public Bootstrap {
 public:
  const Identity& identity() const override { return identity_; }
  SharedMapping map_node_arena(size_t bytes) override;
  std::string host_of(int rank) override;

 protected:
  // Publishes what the others need of a node, if this rank is the first of `neighbours`.
  void speak_for_node(const std::vector<int>& neighbours, const std::string& host);
  // Collective. After a fence rank 0 alone runs `find`, and all get the node of each rank from it.
  std::vector<int> share_nodes(int size, const std::function<std::vector<int>()>& find);
  // Makes the job, once all nodes have been spoken for and a fence has passed.
  void form_job(std::vector<int> nodes);
  // Collective. All that is needed where the node of each rank is known.
  void meet(std::vector<int> nodes);

  Identity identity_;

 private:
  // On the first rank of a node, until the others have their arena.
  std::optional<MemoryOffer> arena_offer_;
  std::vector<int> neighbours_;
};

// Equal for the processes that can share memory: those of one kernel, network namespace and user.
uint64_t key_of_own_node();
// Numbers the nodes in the order of their first ranks.
std::vector<int> nodes_by_key(int size, const std::function<uint64_t(int rank)>& key_of);

}  // namespace plumb
