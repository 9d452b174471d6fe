#pragma once

#include "device/collective/team.hpp"
#include "device/platform/shared_mapping.hpp"

namespace plumb {

// Collective. The team's rank 0 makes as much zero-filled memory as it says, and the ranks on its
// node map it; the others get an empty mapping, as do all if rank 0 fails. A rank that fails
// throws, but only when no other waits for it. It waits, so it is not to be called from a task.
SharedMapping share_memory(Team team, const char* label, size_t bytes);

}  // namespace plumb
