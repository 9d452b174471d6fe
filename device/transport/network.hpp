#pragma once

#include "device/bootstrap/bootstrap.hpp"
#include "device/core/ledger.hpp"
#include "device/transport/transport.hpp"

namespace plumb {

// The transport to the job's other nodes. Collective over the job.
std::unique_ptr<Transport> open_network(const Settings& settings, Bootstrap& bootstrap,
                                        const Directory& directory, Ledger& ledger);

}  // namespace plumb
