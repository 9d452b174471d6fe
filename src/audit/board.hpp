#pragma once

#include <array>
#include <atomic>

#include "device/geometry/device.hpp"
#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Shared memory on which a node's ranks post what they wait for. Any waiting rank can read it, so a
// report needs no help from a rank that is outside MPI.
class Board {
 public:
  static constexpr size_t longest_notice = 32000;

  // How long nothing has moved on a rank.
  struct Calm {
    // Changes with every movement.
    uint32_t epoch = 0;
    // Times in this epoch that all its threads have polled in vain. It stays 0 while anything but
    // a message from the job could end the wait.
    uint32_t rounds = 0;
  };

  // Collective over the job.
  explicit Board(Device& device);

  // The node's ranks in the job. A place is an index into them.
  const RankMap& ranks() const { return ranks_; }

  // Encoded findings; empty when the rank no longer waits.
  void post(std::string_view notice);
  // A rank that polls may leave for good with no word, so its notice holds only until this time. 0
  // is for ever.
  void keep_until(int64_t time) { at(own_place_).expiry = time; }
  void post(Calm calm);
  Calm calm_of(int place) const;
  // Everyone's notices, and who has none.
  Findings read() const;

  // Each is true for only one rank. The first refuses a wait that the last report has covered.
  bool claim_report(int64_t waiting_since, int64_t now, int64_t least_interval);
  bool claim_verdict() { return !head().has_verdict.exchange(true); }
  // False if one of the node's latest reports had this fingerprint.
  bool is_news(uint64_t fingerprint);

 private:
  struct alignas(64) Head {
    std::atomic<int64_t> last_report;
    std::atomic<bool> has_verdict;
    std::atomic<uint32_t> reports;
    std::array<std::atomic<uint64_t>, 64> fingerprints;
  };
  struct alignas(64) Place {
    std::atomic<uint64_t> calm;
    std::atomic<int64_t> expiry;
    // Odd while the notice changes.
    std::atomic<uint32_t> version;
    std::atomic<uint32_t> length;
    std::array<std::atomic<char>, longest_notice> notice;
  };
  Head& head() const { return *reinterpret_cast<Head*>(memory_.data()); }
  Place& at(int place) const { return reinterpret_cast<Place*>(&head() + 1)[place]; }

  RankMap ranks_;
  int own_place_;
  SharedMapping memory_;
};

}  // namespace plumb::audit
