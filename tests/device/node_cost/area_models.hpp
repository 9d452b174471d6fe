#pragma once

#include "tests/device/node_cost/bound.hpp"

// The cost models of the algorithms that use a node area.
namespace plumb::test {

void area_tree_model(const Bound& b);
void area_shares_model(const Bound& b);
void area_distribute_model(const Bound& b);
void area_collect_model(const Bound& b);
void area_exchange_model(const Bound& b);

}  // namespace plumb::test
