// What is known of the collective algorithms, and how one is chosen.
#pragma once

#include <climits>
#include <memory>
#include <string>
#include <vector>

#include "plumb/operations.hpp"
#include "plumb/settings.hpp"

#pragma GCC visibility push(default)
namespace plumb::v1 {

// Both ends are included.
struct Range {
  size_t least = 0;
  size_t most = SIZE_MAX;
  bool operator==(const Range&) const = default;
};

struct Algorithm {
  std::string_view name;
  // Its default, or 0 if it takes none.
  int radix = 0;
  // Such as "one node" and "a commutative op".
  std::vector<std::string_view> needs;
  Range bytes;
  // It brackets a reduction in the one way that depends on the number of ranks alone.
  bool is_reproducible = false;
  // Formulas in p ranks, n bytes and radix k, with a for the time of a message, b to move a byte
  // and c to combine one.
  std::string_view time;
  std::string_view scratch;
};

// Where a geometry's ranks are.
struct Shape {
  int ranks = 1;
  int nodes = 1;
  int least_per_node = 1;
  int most_per_node = 1;
  // Cache and NUMA domains. They are counted only on one node.
  int domains = 1;
  // On one node, the ranks cannot each have a processor.
  bool shares_cores = false;
};

// All that a choice of algorithm depends on. `Geometry::query` makes one from a Call.
struct Query {
  Collective collective = Collective::barrier;
  // Of the whole vector, or of all the blocks of one side. It is ignored where no rank can know it.
  size_t bytes = 0;
  bool is_in_place = false;
  bool is_commutative = true;
  bool is_blocking = true;
};

// The first rule that covers a call, and whose algorithm can serve it, decides.
struct Rule {
  Collective collective = Collective::barrier;
  // "NAME" or "NAME:RADIX".
  std::string algorithm;
  Range bytes;
  Range ranks{0, INT_MAX};
  Range nodes{0, INT_MAX};
  // "built-in", "tuning", "override" or "hint".
  std::string_view origin = "tuning";
};

struct Choice {
  std::string algorithm;
  std::string reason;
  // What stood in the way of each earlier rule.
  std::vector<std::string> passed_over;
};

// A copy of a geometry's table, which may outlive it.
class AlgorithmTable {
 public:
  // The table that such a geometry would have on machines like this one. It needs no device.
  explicit AlgorithmTable(const Shape& shape, const Settings& settings = {});

  Shape shape() const;
  // Those that serve every call, and those whose `obstacle` must be asked.
  std::vector<Algorithm> always_works(Collective collective) const;
  std::vector<Algorithm> must_query(Collective collective) const;
  // Those that can apply to this shape, in order.
  std::vector<Rule> rules(Collective collective) const;

  // Why the algorithm cannot serve the call, such as "needs one node"; empty if it can.
  std::string obstacle(std::string_view algorithm, const Query& query) const;
  // All that can.
  std::vector<Algorithm> eligible(const Query& query) const;
  Choice choice(const Query& query) const;

 private:
  friend struct Internals;
  struct [[gnu::visibility("hidden")]] State;
  explicit AlgorithmTable(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
};

// As an override writes it, such as "4K..1M".
std::string describe_bytes(const Range& bytes);

// Tuning files, which PLUMB_TUNING loads. One is the preamble, and then the text of each rule.
std::vector<Rule> read_tuning_file(const std::string& path);
std::string tuning_preamble();
std::string tuning_text(const Rule& rule);

}  // namespace plumb::v1
#pragma GCC visibility pop
