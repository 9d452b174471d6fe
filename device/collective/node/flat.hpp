#pragma once

#include "device/collective/algorithm/parts.hpp"

// The flat algorithms finish in one round: a rank writes to every peer's ring, and then reads each
// peer's. No rank waits for another to pass something on, which matters most when they share cores.
namespace plumb {

// Takes a vector as long as `own` from every other rank, and reduces them all into `out`, bracketed
// as a hypercube would. `sends` finishes first, as `out` may be what it sends.
Task collect_and_combine(Team team, const Reduction* reduction, Buffer own, Buffer out,
                         Batch& sends);

}  // namespace plumb
