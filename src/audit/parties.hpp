#pragma once

#include <tuple>

#include "device/geometry/device.hpp"
#include "src/audit/report/findings.hpp"
#include "src/events/client.hpp"

// What the reports say of communicators, geometries and their traffic.
namespace plumb::audit {

// For a map.
inline auto key_of(ContextId id) { return std::tuple(id.job, id.process, id.serial); }
using ContextKey = decltype(key_of({}));

// Those that have their geometry.
std::vector<Party> usable_parties(const Clients& clients);

// Whether it has members of another job.
bool spans_jobs(const Geometry& geometry);

// Adds the application's messages that have arrived here and have no receive.
void add_unreceived_messages(Device& device, const Clients& clients, Findings& findings);

}  // namespace plumb::audit
