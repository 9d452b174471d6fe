#pragma once

#include <set>

#include "src/audit/mailbox.hpp"
#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Warns of a line once in the whole job. A warning climbs a tree to rank 0, and each rank passes on
// only the first of its kind for a line.
class Warnings {
 public:
  explicit Warnings(Device& device);

  // Prints "plumb: KIND: rank R DETAIL", and the stack or else the sides.
  void warn(const Subject& subject, std::vector<Subject> sides = {});
  // Finalize has begun, and a note might find nobody there.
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
