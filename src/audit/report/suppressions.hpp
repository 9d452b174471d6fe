#pragma once

#include <span>

#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// One line of a suppression file.
struct Suppression {
  int line = 0;
  // A Subject's kind, or "*".
  std::string kind;
  // With * and ?.
  std::string pattern;
  // How many leaks it has silenced.
  uint64_t silenced = 0;

  // Whether the pattern is the function, file, file and line, or library of any frame; or the
  // MPI call; or an unreceived message's communicator.
  bool matches(const Subject& subject) const;
};

// Both throw Fault::setting, naming the file, the line and the cause.
std::vector<Suppression> parse_suppressions(std::string_view content, std::string_view file_name,
                                            std::span<const std::string_view> kinds);
std::vector<Suppression> read_suppressions(const std::string& path,
                                           std::span<const std::string_view> kinds);

}  // namespace plumb::audit
