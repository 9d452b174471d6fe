#pragma once

#include "device/collective/table/metadata.hpp"
#include "tests/device/node_cost/counts.hpp"
#include "tests/device/node_cost/machine.hpp"

namespace plumb::test {

// The most that a call may count, with default settings, from root 0, and with ranks in the order
// of the cores. Those of the area algorithms hold in any order. Throws if there is no model.
Counts bound_on(const Machine& machine, Collective collective, size_t bytes, Choice choice);
// The most bytes that it moves between ranks, whether or not they cross a boundary.
int64_t bytes_moved(const Machine& machine, Collective collective, size_t bytes, Choice choice);

}  // namespace plumb::test
