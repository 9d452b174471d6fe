#pragma once

#include "device/collective/table/metadata.hpp"
#include "src/audit/profile/peers.hpp"
#include "src/audit/report/profile.hpp"
#include "src/audit/stack/call_sites.hpp"

namespace plumb::audit {

// The calls from one stack on one communicator, window or file.
struct Row {
  // 0 stands for none.
  uint32_t label = 0;
  SiteSums sums;
  std::vector<std::pair<Choice, uint64_t>> algorithms;
};

// One rank's sums while it runs. They grow with its call sites alone.
class Accounts {
 public:
  Accounts(int rank, int job_size);

  // For the text that names a communicator, window or file.
  uint32_t label(std::string text);
  Row& row(CallSites::Id site, uint32_t label);
  // Takes what happens while the profile is off.
  Row& uncounted() { return uncounted_; }

  // The time of a call that named and ended nothing, such as a test in vain, stays in its row until
  // it is taken out for a call from that site that does.
  void add_unsettled(CallSites::Id site, int64_t nanoseconds) {
    by_site_[site].unsettled += nanoseconds;
  }
  int64_t take_unsettled(CallSites::Id site);

  // A send, or a one-sided access. The peer may be `unknown_rank`.
  void add_message(Row& row, int peer, size_t sent, size_t fetched = 0);
  // The block that a collective sends to one peer.
  void add_block(Row& row, int peer, size_t bytes);
  void add_collective(Row& row, size_t sent, size_t received);
  static void add_algorithm(Row& row, Choice choice);
  // The time itself is added apart from this.
  void add_waiting(Row& row, const Lateness& lateness);

  const WaitHistory& history() const { return history_; }
  Profile profile(const CallSites& sites, uint64_t run, uint64_t in_mpi) const;

 private:
  // Past this many, further ones share a label.
  static constexpr size_t most_labels = 1024;

  void blame(Row& row, int rank, int64_t nanoseconds, bool is_indirect);

  int rank_;
  int job_size_;
  int ranks_per_bin_;
  std::unordered_map<std::string, uint32_t> labels_{{"", 0}};
  std::vector<std::string_view> texts_{""};
  // By site and label.
  std::unordered_map<uint64_t, Row> rows_;
  struct SiteState {
    Row* latest = nullptr;
    int64_t unsettled = 0;
    size_t labels = 0;
  };
  std::vector<SiteState> by_site_;
  Row uncounted_;
  WaitHistory history_;
  Causes causes_{Profile::most_causes};
  // What there is to say of the ranks in each bin.
  struct Bin {
    Traffic sent;
    Traffic fetched;
    uint64_t caused = 0;
  };
  std::vector<Bin> bins_;
  std::array<SizeCounts, 65> sizes_;
};

}  // namespace plumb::audit
