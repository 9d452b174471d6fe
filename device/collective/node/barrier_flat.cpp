#include "device/collective/node/flat.hpp"

namespace plumb {

// A round of empty messages.
const Algorithm algorithms::barrier_flat{
    .name = "flat",
    .serves = Collective::barrier,
    .run = run_round<Round>,
    .run_now = run_round_now<Round>,
    .needs = need::one_node,
    .time = "a",
    .messages = all_pairs,
};

}  // namespace plumb
