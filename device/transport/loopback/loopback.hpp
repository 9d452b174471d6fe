#pragma once

#include "device/core/pool.hpp"
#include "device/transport/doorbell.hpp"
#include "device/transport/transport.hpp"

// This folder is the transport that carries a process's packets to itself.
namespace plumb {

// `doorbell` wakes another of the process's threads.
std::unique_ptr<Transport> open_loopback(ProcessId self, Pool& pool, Doorbell& doorbell);

}  // namespace plumb
