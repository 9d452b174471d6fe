#pragma once

#include <map>
#include <span>

#include "device/data/reduction.hpp"
#include "device/transport/node_memory.hpp"
#include "device/transport/sim/network.hpp"
#include "tests/device/node_cost/counts.hpp"
#include "tests/device/node_cost/machine.hpp"

namespace plumb::test {

// Follows one call through a model of coherent caches of unbounded size. A line crosses a boundary
// when a rank touches it and only the other side holds it. A write leaves the writer's the one
// copy.
class Tally final : public TrafficObserver {
 public:
  // Of the accesses that areas report, those outside `areas` are to a rank's private memory.
  Tally(const Machine& machine, std::span<const std::byte> areas);
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;

  AccessObserver& observer_for(int rank) { return ranks_[rank]; }
  // Of doubles. It counts the work, and leaves the data alone.
  const Reduction& reduction_for(int rank) const { return ranks_[rank].reduction; }

  void sent(int from, int to, size_t bytes) override;
  void received(int from, int to) override;
  void copied(int rank, int owner, const void* there, size_t bytes, bool is_write) override;

  const Counts& counts() const { return counts_; }
  // The weighted work on the critical path, plus the lines that an average L3 and an average NUMA
  // node take in.
  int64_t cost() const;

 private:
  enum Distance { within_domain, other_l3, other_numa_node };
  // Two Lamport clocks: one in dependent steps, and one in weighted work.
  struct Clock {
    int64_t depth = 0;
    int64_t work = 0;
    void follow(const Clock& cause, Distance distance);
  };
  // A bit for each that has a copy.
  struct Holders {
    uint32_t l3s = 0;
    uint32_t numa_nodes = 0;
  };
  struct Line {
    Holders holders;
    // Negative until this call writes it.
    int writer = -1;
    Clock written;
  };
  struct Flight {
    int from;
    Clock sent;
    int64_t bytes;
  };
  struct Rank final : AccessObserver {
    void accessed(const void* data, size_t bytes, bool is_write) override {
      tally->access(number, static_cast<const std::byte*>(data), bytes, is_write);
    }

    Tally* tally;
    int number;
    Clock clock;
    Reduction reduction;
    // To this rank, in the order sent.
    std::vector<Flight> flights;
    // The stretches of its memory that others have read since it last took in or combined data.
    std::map<std::pair<const void*, size_t>, Holders> lent;
  };

  Holders only(int rank) const;
  Distance fetch(int rank, Holders& holders, int64_t lines, int64_t bytes);
  void access(int rank, const std::byte* data, size_t bytes, bool is_write);

  const Machine& machine_;
  std::span<const std::byte> areas_;
  std::vector<Rank> ranks_;
  std::vector<Line> lines_;
  Counts counts_;
};

}  // namespace plumb::test
