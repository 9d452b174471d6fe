#pragma once

#include <set>

#include "src/audit/report/findings.hpp"

// A profile's sums, for one rank or for any number of them, in memory that does not depend on that
// number. Times are in nanoseconds, and ranks are those of the job.
namespace plumb::audit {

// The ranks that were waited for most. Once there have been more than `most`, each time is a lower
// bound, which is short by at most the total divided by `most` (Misra and Gries).
class Causes {
 public:
  struct Cause {
    int rank = 0;
    uint64_t time = 0;
    // The part of it in which the awaited rank was another, which this one had made late.
    uint64_t indirect = 0;
    // Those that owe it a tenth of their waiting. Kept only for the whole job.
    RankSet waiters;
  };

  explicit Causes(size_t most) : most_(most) {}
  void add(const Cause& cause);
  void add(const Causes& other);
  // The largest first.
  std::vector<Cause> sorted() const;

  // In no order.
  std::vector<Cause> list;

 private:
  size_t most_;
};

// The communicators, windows or files that the calls from one place name. Past a few they share a
// name, so that a line which writes a new file at each step stays one line.
class Names {
 public:
  static constexpr size_t most = 8;
  // Such as "many files", for one of them.
  static std::string many_like(std::string_view name);

  // An empty one is no name.
  void add(const std::string& name);
  // The name under which calls on that one count.
  const std::string& shown_for(const std::string& name) const;

 private:
  std::set<std::string> names_;
  bool are_many_ = false;
};

// The calls from one place on one communicator, window or file.
struct SiteSums {
  static constexpr size_t most_causes = 16;

  void add(const SiteSums& other);
  uint64_t transfer() const { return time - std::min(waiting, time); }

  uint64_t calls = 0;
  // Sends and one-sided accesses.
  uint64_t messages = 0;
  uint64_t bytes_sent = 0;
  uint64_t bytes_received = 0;
  uint64_t time = 0;
  uint64_t waiting = 0;
  RankSet ranks;
  Causes causes{most_causes};
  // How often each served a collective.
  std::map<std::string, uint64_t> algorithms;
};

// Of one rank, or of a bin of consecutive ones.
struct RankSums {
  void add(const RankSums& other);

  uint64_t run = 0;
  uint64_t mpi = 0;
  uint64_t waiting = 0;
  // The others' waiting that is blamed on it.
  uint64_t caused = 0;
};

struct Traffic {
  void add(const Traffic& other) { messages += other.messages, bytes += other.bytes; }

  uint64_t messages = 0;
  uint64_t bytes = 0;
};

// How many messages and collective calls had a size with one number of bits.
struct SizeCounts {
  void add(const SizeCounts& other) {
    messages += other.messages, collectives += other.collectives;
  }

  uint64_t messages = 0;
  uint64_t collectives = 0;
};

struct Profile {
  static constexpr int most_bins = 128;
  static constexpr size_t most_causes = 64;
  // Past this, the cheapest are pooled by their call, with no stack.
  static constexpr size_t most_sites = 2048;
  static int ranks_per_bin(int job_size) { return (job_size - 1) / most_bins + 1; }

  // A rank, and how many millionths of its run it was in MPI.
  struct Share {
    uint64_t millionths;
    int rank;
  };

  // Once for each rank, after its sites and causes.
  void add_rank(int rank, int job_size, const RankSums& sums);
  RankSums total() const;

  std::string encode() const;
  // Throws Fault::protocol unless they came from `encode`.
  void add_encoded(std::string_view bytes);

  // The detail of a subject names the communicator, window or file.
  std::map<Subject, SiteSums> sites;
  std::map<int, RankSums> bins;
  // By the bins of the sender and of the receiver.
  std::map<std::pair<int, int>, Traffic> traffic;
  std::map<int, SizeCounts> sizes;
  Causes causes{most_causes};
  Share least{UINT64_MAX, 0};
  Share most{0, INT32_MAX};
  RankSet on_shared_cores;
  RankSet on_sockets;

 private:
  void add_shares(Share low, Share high);
  void pool_names();
  void pool_cheapest_sites();
};

}  // namespace plumb::audit
