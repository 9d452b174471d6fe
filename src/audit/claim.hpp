#pragma once

#include <optional>

#include "src/events/events.hpp"

namespace plumb::audit {

// One rank's side of a collective call, in a form that ranks can compare by one small allreduce.
class Claim {
 public:
  // Sums to zero over a communicator if every block is received as it is sent.
  struct Balance {
    uint64_t signatures = 0;
    uint64_t bytes = 0;
  };

  // What is reduced over the ranks.
  struct Digest {
    // Values that must be equal wherever they are given.
    struct Spread {
      uint64_t least = UINT64_MAX;
      uint64_t most = 0;

      void add(uint64_t value) { add({value, value}); }
      void add(const Spread& other);
      bool differs() const { return least < most; }
    };
    Spread kind;
    Spread root;
    Spread op;
    Spread signature;
    Spread bytes;
    Balance balance;
    // Between two groups, exactly one rank passes MPI_ROOT.
    uint64_t roots = 0;
    // MPI_PACKED matches any type, so only sizes can be compared.
    uint64_t packed = 0;

    static Reduction reduction();
    uint64_t imbalance() const { return packed != 0 ? balance.bytes : balance.signatures; }
  };

  enum class Dispute { none, kind, root, op, signature, one_block };

  // Half-open ranges of the geometry's ranks.
  struct Route {
    int first_sender;
    int end_of_senders;
    int first_receiver;
    int end_of_receivers;
  };

  // For a collective that has no arguments to compare, and is known by `name`.
  explicit Claim(std::string_view name);
  Claim(const CollectiveArguments& arguments, Operation::Form form);

  const Digest& digest() const { return digest_; }
  Dispute judge(const Digest& all) const;

  // For finding the pair of ranks that disagrees: the digest of this rank's blocks on a route.
  Digest digest_of(const Route& route) const;

  // Such as "root 0, MPI_SUM, 3 x MPI_INT".
  std::string arguments() const;
  // Such as "sends 3 x MPI_INT to rank 1".
  std::string blocks_on(const Route& route, const ConnectionTable& members) const;

 private:
  struct Block {
    bool is_sent;
    int sender;
    int receiver;
    Portion data;
    bool is_on(const Route& route) const;
  };

  void note_root(const CollectiveArguments& arguments);
  void note_common_data(const CollectiveArguments& arguments);
  void note_blocks(const CollectiveArguments& arguments, bool is_sent);

  Digest digest_;
  std::optional<int> root_;
  bool needs_one_root_ = false;
  std::string_view op_;
  std::optional<Portion> sent_;
  std::optional<Portion> received_;
  std::vector<Block> blocks_;
};

}  // namespace plumb::audit
