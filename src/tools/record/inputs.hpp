#pragma once

#include "src/audit/record/collection.hpp"

// This folder has the subcommands of `plumb` that make and read collections.
namespace plumb::record {

// Merges files, and the *.plumb files of folders. Errors name the file.
Collection read_collections(const std::vector<std::string>& paths);
// In the order of their names.
std::vector<std::string> collections_in(const std::string& folder);

// The K-th of N parts, from 1.
struct Partition {
  // Reads "K/N".
  static Partition parse(std::string_view text);

  // Which of the tasks are this part's, in ascending order. From the costliest down, each goes to
  // the part that has least so far, so parts differ by no more than the cost of one task.
  std::vector<size_t> share_of(const std::vector<uint64_t>& costs) const;

  uint64_t part = 1;
  uint64_t parts = 1;
};

}  // namespace plumb::record
