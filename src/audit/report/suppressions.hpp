#pragma once

#include <span>

#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Whether the whole text fits a pattern with * and ?.
bool matches_glob(std::string_view pattern, std::string_view text);

// One line of a suppression file.
struct Suppression {
  int line = 0;
  // A Subject's kind, or "*".
  std::string kind;
  // With * and ?.
  std::string pattern;
  // Only the code that made the call counts, and not its callers.
  bool is_by_caller = false;
  // Of the file.
  int version = 1;
  // How many leaks it has silenced, and whether it fits any, be those silenced by an earlier line.
  uint64_t silenced = 0;
  bool is_used = false;

  // Whether the pattern is the function, file, file and line, or library of a frame; or the MPI
  // call; or an unreceived message's communicator.
  bool matches(const Subject& subject) const;
};

// A line of a version 2 file that silences this subject, with its sources, and little else.
std::string suppression_line_for(const Subject& subject);

// Both throw Fault::setting, naming the file, the line and the cause.
std::vector<Suppression> parse_suppressions(std::string_view content, std::string_view file_name,
                                            std::span<const std::string_view> kinds);
std::vector<Suppression> read_suppressions(const std::string& path,
                                           std::span<const std::string_view> kinds);

}  // namespace plumb::audit
