#pragma once

#include <optional>

#include "device/collective/team.hpp"
#include "src/mpi/base/error.hpp"

namespace plumb::mpi {

// Holds back one rank's failure in a collective call until the others can hear of it, so that the
// call fails on all of them and none is left waiting.
class Agreement {
 public:
  // Does nothing once a step has failed.
  template <class Step>
  void attempt(Step step) {
    if (failure_) return;
    try {
      step();
    } catch (const std::exception&) {
      failure_ = current_failure();
    }
  }
  // `reach` raises MPI_ERR_NOT_SAME unless every rank gives this value. `name` is a literal.
  void require_same(int64_t value, const char* name) {
    value_ = value;
    name_ = name;
  }

  // Collective, and ends on no rank before all have begun it. A rank that failed throws its own
  // failure, and the others that of the lowest such rank.
  Task reach(Team team);
  // The same, for a caller that waits.
  void reach(View& view);
  // Local.
  void throw_own_failure() const;

 private:
  std::optional<Failure> failure_;
  int64_t value_ = 0;
  const char* name_ = "";
};

// Collective. Runs a step that may fail on some ranks, and makes it fail on all.
template <class Step>
void all_or_none(View& view, Step step) {
  Agreement agreement;
  agreement.attempt(step);
  agreement.reach(view);
}

}  // namespace plumb::mpi
