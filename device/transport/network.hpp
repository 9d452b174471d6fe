#pragma once

#include "device/bootstrap/bootstrap.hpp"
#include "device/core/ledger.hpp"
#include "device/transport/transport.hpp"

namespace plumb {

// The transport to the job's other nodes, for one shard of the device. Collective over the job.
std::unique_ptr<Transport> open_network(const Settings& settings, Bootstrap& bootstrap,
                                        const Directory& directory, Ledger& ledger, int shard);

// Lines on the providers and devices that a job could use. It loads libfabric, which leaks.
std::string describe_networks(const Settings& settings);

// What the module exports as `plumb_describe_ofi` and `plumb_open_ofi`.
using DescribeNetworks = void(const Settings& settings, std::string& text);
using OpenNetwork = void(const Settings& settings, Bootstrap& bootstrap, const Directory& directory,
                         Ledger& ledger, int shard, std::unique_ptr<Transport>& opened);

}  // namespace plumb
