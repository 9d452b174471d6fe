#pragma once

#include "device/collective/table/rules.hpp"
#include "src/mpi/info/info.hpp"

namespace plumb::mpi {

// The overrides among an info's keys, such as "plumb_allreduce".
class HintedRules : public Counted {
 public:
  // Raises MPI_ERR_INFO_VALUE for a value that is no override.
  explicit HintedRules(const Info& hints);
  std::span<const Rule> rules() const { return rules_; }

 private:
  std::vector<Rule> rules_;
};

// So that a bad value is refused when it is set, and not at the next collective.
inline void check_collective_hints(const Info& hints) { const HintedRules parsed(hints); }

}  // namespace plumb::mpi
