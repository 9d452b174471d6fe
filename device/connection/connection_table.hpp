#pragma once

#include "device/bootstrap/directory.hpp"
#include "device/connection/rank_map.hpp"
#include "device/core/ledger.hpp"

namespace plumb {

// Which process each rank is. Immutable, and shared by every duplicate and group that has it.
class ConnectionTable : public Counted {
 public:
  ConnectionTable(Ledger& ledger, RankMap processes)
      : entry_(ledger), processes_(std::move(processes)) {}

  int size() const { return processes_.size(); }
  ProcessId operator[](int rank) const { return ProcessId{processes_[rank]}; }
  // -1 for a process that is no member.
  int rank_of(ProcessId process) const { return processes_.find(static_cast<int>(process)); }
  const RankMap& processes() const { return processes_; }

  // The table of some of these ranks, in the order given.
  Ref<const ConnectionTable> select(const RankMap& ranks) const {
    return make_ref<ConnectionTable>(entry_.ledger(), processes_.select(ranks));
  }

  // Room for what the collectives work out from the members, such as who shares a node.
  Ref<Counted>& locality_cache() const { return locality_cache_; }
  Ref<Counted>& arrival_tree_cache() const { return arrival_tree_cache_; }

 private:
  LedgerEntry<Resource::connection_table> entry_;
  RankMap processes_;
  mutable Ref<Counted> locality_cache_;
  mutable Ref<Counted> arrival_tree_cache_;
};

}  // namespace plumb
