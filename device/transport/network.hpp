#pragma once

#include "device/bootstrap/bootstrap.hpp"
#include "device/core/ledger.hpp"
#include "device/transport/transport.hpp"

namespace plumb {

// The transport to the job's other nodes, for one shard of the device. Collective over the job.
std::unique_ptr<Transport> open_network(const Settings& settings, Bootstrap& bootstrap,
                                        const Directory& directory, Ledger& ledger, int shard);

// What the module exports as `plumb_open_ofi`.
using OpenNetwork = void(const Settings& settings, Bootstrap& bootstrap, const Directory& directory,
                         Ledger& ledger, int shard, std::unique_ptr<Transport>& opened);

}  // namespace plumb
