#pragma once

#include "src/audit/report/frame.hpp"
#include "src/audit/report/rank_set.hpp"

// This folder merges what the ranks have found, and words it as text, JSON or HTML.
namespace plumb::audit {

// Findings with equal subjects become one group.
struct Subject {
  // Such as "communicator".
  std::string kind;
  // The MPI function, if one is known.
  std::string call;
  // Whatever else tells groups apart, in words.
  std::string detail;
  Stack stack;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 sees the compiler's own `!= 0`.
  auto operator<=>(const Subject&) const = default;
};

// What a group adds up to. Its size is bounded.
struct Tally {
  static constexpr size_t most_examples = 4;

  // `count` things on one rank.
  static Tally on(int rank, uint64_t count = 1) { return {count, count, 0, RankSet(rank)}; }
  void add(const Tally& other);
  void add_example(std::string_view example);

  uint64_t count = 0;
  // How many each of the ranks has, or 0 if they differ.
  uint64_t each = 0;
  uint64_t bytes = 0;
  RankSet ranks;
  RankSet peers;
  RankSet tags;
  // The first few distinct ones, such as objects' names.
  std::vector<std::string> examples;
  bool has_more_examples = false;
};

// The groups of any number of ranks, in memory that does not depend on that number.
class Findings {
 public:
  // Past this, a kind's groups that sort last are pooled under `overflow(kind)`. All ranks drop
  // the same ones first, so a group that is still listed at the end has an exact count.
  static constexpr size_t most_groups_of_a_kind = 1024;
  static Subject overflow(const std::string& kind) { return {kind}; }

  void add(const Subject& subject, const Tally& tally);
  void add(const Findings& other);

  bool empty() const { return groups_.empty(); }
  const std::map<Subject, Tally>& groups() const { return groups_; }

  // Bytes for another rank of the same job; none if there are no findings.
  std::string encode() const;
  // Throws Fault::protocol unless they came from `encode`.
  void add_encoded(std::string_view bytes);

 private:
  std::map<Subject, Tally> groups_;
  std::map<std::string, size_t> groups_by_kind_;
};

}  // namespace plumb::audit
