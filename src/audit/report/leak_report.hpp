#pragma once

#include "src/audit/report/sources.hpp"
#include "src/audit/report/suppressions.hpp"

namespace plumb::audit {

// A job's merged leaks, ready to be read.
class LeakReport {
 public:
  LeakReport(const Findings& findings, int ranks, std::vector<Suppression> suppressions = {});

  bool is_clean() const { return groups_.empty(); }
  // One screen at most; one line for a clean job.
  std::string text() const;
  // Every group.
  std::string json() const;

 private:
  uint64_t leaked() const;
  uint64_t silenced() const;

  int ranks_;
  std::vector<Suppression> suppressions_;
  std::vector<Group> groups_;
};

}  // namespace plumb::audit
