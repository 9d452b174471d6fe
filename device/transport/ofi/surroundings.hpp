#pragma once

#include <sys/socket.h>

#include "device/bootstrap/bootstrap.hpp"
#include "device/transport/ofi/choice.hpp"

namespace plumb::ofi {

// Nothing for another family, or null.
std::optional<IpAddress> address_in(const sockaddr* socket_address);

// What this host alone shows.
Surroundings own_surroundings();
// With the rank's place, and another node's addresses. Collective over the job for shard 0, which
// must come first.
Surroundings survey_surroundings(Bootstrap& bootstrap, int shard);

}  // namespace plumb::ofi
