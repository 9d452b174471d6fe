#pragma once

#include "src/tools/plumbrun/words.hpp"

namespace plumb::launch {

struct Host {
  std::string name;
  // 0 for as many as it has cores.
  int slots = 0;
};
using Hosts = std::vector<Host>;

bool is_this_host(std::string_view name);
bool are_all_this_host(const Hosts& hosts);
// 0 if some host has no count.
int count_slots(const Hosts& hosts);

// From "a,b:4". Empty if it is no such list.
Hosts hosts_in_list(std::string_view list);
// From lines such as "a", "a slots=4" or "a:4". The last form is rewritten as the second.
Hosts hosts_in_lines(std::vector<Line>& lines);
// "a:1,b:4", with each host once.
std::string as_host_list(const Hosts& hosts);

}  // namespace plumb::launch
