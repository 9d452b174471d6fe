#pragma once

#include <functional>
#include <span>

#include "device/bootstrap/bootstrap.hpp"

namespace plumb {

// Gives each rank's `mine`, which is as long on all, to every rank, in rank order.
using AllGather = std::function<void(std::span<const std::byte> mine, std::span<std::byte> all)>;

// Collective. For a job that some other runtime has started. Ranks share a node if they have one
// kernel, one network namespace and one user.
std::unique_ptr<Bootstrap> open_gathering_bootstrap(int rank, int size, AllGather all_gather);

}  // namespace plumb
