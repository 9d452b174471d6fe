#pragma once

#include "src/tools/plumbrun/hosts.hpp"

namespace plumb::launch {

// Some cores, by their logical numbers within a package or within the host.
struct CoreChoice {
  std::optional<int> package;
  // Empty for all.
  std::vector<int> cores;
};

// What a rank file says of one rank.
struct RankEntry {
  // "FILE:NUMBER".
  std::string place;
  std::string host;
  std::vector<CoreChoice> slot;
};

// From lines such as "rank 0=a slot=0-3" and "rank 1=b slot=0:*;1:0,2", which it tidies. They must
// name each rank from 0 to the last once. The result is in rank order.
std::vector<RankEntry> ranks_in_lines(std::vector<Line>& lines);

}  // namespace plumb::launch
