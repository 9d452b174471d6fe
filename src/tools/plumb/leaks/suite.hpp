#pragma once

#include <filesystem>

#include "src/audit/report/leak_report.hpp"

// This folder is `plumb leaks`, which merges the leak reports of a test suite's jobs.
namespace plumb::tool {

struct Suite {
  struct Job {
    std::filesystem::path file;
    audit::LeakReport report;

    std::string name() const { return report.command.empty() ? file.native() : report.command; }
  };

  // A file's name as a code host knows it: from the root, if it lies below that.
  std::string path_from_root(const std::string& file) const;
  // The frame to which a leak is pinned: the innermost under the root, else the innermost of the
  // user's. Null if there is neither.
  const audit::Frame* place_of(const audit::Group& leak) const;

  std::filesystem::path root;
  std::vector<Job> jobs;
  // Of all the jobs, with the largest group first.
  audit::LeakReport total;
};

std::string as_text(const Suite& suite);
std::string as_sarif(const Suite& suite);
std::string as_github_annotations(const Suite& suite);
std::string as_junit(const Suite& suite);
std::string as_suppressions(const Suite& suite);

}  // namespace plumb::tool
