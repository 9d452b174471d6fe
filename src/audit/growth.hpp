#pragma once

#include <set>

#include "src/audit/mailbox.hpp"
#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Says once in the whole job that a line's live handles have passed the threshold. A warning climbs
// a tree to rank 0, and each rank passes on only the first for a line.
class GrowthWarnings {
 public:
  explicit GrowthWarnings(Device& device);

  void warn(const Subject& subject, uint64_t threshold);
  // Finalize has begun, and its report will say the rest.
  void stop_sending() { is_sending_ = false; }

 private:
  static constexpr int fan_in = 64;
  void pass_on(const Findings& warning);

  int rank_;
  bool is_sending_ = true;
  Mailbox mailbox_;
  std::set<Subject> lines_heard_of_;
};

}  // namespace plumb::audit
