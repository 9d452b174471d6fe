#pragma once

#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Why one rank ends the job.
struct RankFailure {
  // -1 before the process has joined one.
  int rank = -1;
  std::string message;
  // The calls that have a part in it. The rank's own stack has no detail.
  std::vector<Subject> sides;

  // Whether both come from the same lines.
  bool is_like(const RankFailure& other) const;
};

// Gives the stacks their sources, ready to be compared and read.
void add_sources(std::vector<RankFailure>& failures);
// Those that are alike are told once. The first stays first.
std::string failure_report(const std::vector<RankFailure>& failures);

}  // namespace plumb::audit
