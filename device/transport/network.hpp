#pragma once

#include "device/bootstrap/bootstrap.hpp"
#include "device/core/ledger.hpp"
#include "device/transport/transport.hpp"

namespace plumb {

// The transport to the job's other nodes. Collective over the job.
std::unique_ptr<Transport> open_network(const Settings& settings, Bootstrap& bootstrap,
                                        const Directory& directory, Ledger& ledger);

// What the module exports as `plumb_open_ofi`.
using OpenNetwork = void(const Settings& settings, Bootstrap& bootstrap, const Directory& directory,
                         Ledger& ledger, std::unique_ptr<Transport>& opened);

}  // namespace plumb
