#pragma once

#include "device/core/pool.hpp"
#include "device/transport/doorbell.hpp"
#include "device/transport/transport.hpp"

namespace plumb {

// Carries a process's packets to itself. `doorbell` wakes another of its threads.
std::unique_ptr<Transport> open_loopback(ProcessId self, Pool& pool, Doorbell& doorbell);

}  // namespace plumb
