#pragma once

#include "device/collective/team.hpp"
#include "device/data/reduction.hpp"

namespace plumb {

// The collectives that the device and the layers above use for their own ends, on plain bytes.
// Each takes its algorithm from the view's table; a team that is not a whole view, or whose view
// has no table, gets one that always works. Several may run one after another on one Operation.

Task barrier(Team team);
Task broadcast(Team team, Buffer data, int root);
// `all` holds `mine.bytes()` from each rank, in rank order.
Task all_gather(Team team, Buffer mine, Buffer all);
// `in` may be `out`.
Task all_reduce(Team team, const void* in, void* out, size_t count, Reduction reduction);

}  // namespace plumb
