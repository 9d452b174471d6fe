#pragma once

#include "src/audit/report/sources.hpp"
#include "src/audit/report/suppressions.hpp"

namespace plumb::audit {

// Takes out the groups that a suppression matches. They must have their sources.
void suppress(std::vector<Group>& groups, std::vector<Suppression>& suppressions);

// Such as `4 datatypes on ranks 0-3 (1 each), named "halo"`.
std::string leak_text(const Group& group);
// That and its stack for each of the groups, indented. One screen at most.
std::string leak_lines(const std::vector<Group>& groups, std::string_view where_the_rest_is);
// A line that names those which fit no leak, or nothing.
std::string unused_suppressions_line(const std::vector<Suppression>& suppressions);

// A job's merged leaks, ready to be read.
struct LeakReport {
  LeakReport() = default;
  LeakReport(const Findings& findings, int job_size, std::vector<Suppression> rules = {});
  // Reads what `json` wrote. Throws Fault::invalid_argument with the cause.
  static LeakReport from_json(std::string_view text);

  bool is_clean() const { return groups.empty(); }
  uint64_t leaked() const;
  uint64_t silenced() const;
  // One screen at most; one line for a clean job.
  std::string text() const;
  // Every group.
  std::string json() const;

  // Rank 0's command line.
  std::string command;
  int ranks = 0;
  std::vector<Suppression> suppressions;
  std::vector<Group> groups;
};

}  // namespace plumb::audit
