#pragma once

#include <string>
#include <string_view>
#include <vector>

// The node of each rank, in PMI's short form: "(vector,(0,2,4),(2,1,3))" gives four ranks each to
// the two nodes from 0, then three to node 2, and starts again while there are ranks left. MPICH 5
// also writes a node with one rank as its number alone, and a repeated run as "[(0,1,2),1]x4".
namespace plumb {

// Nodes are numbered in the order of their first ranks. Throws Fault::protocol.
std::vector<int> parse_node_map(std::string_view text, int size);
std::string format_node_map(const std::vector<int>& nodes);

}  // namespace plumb
