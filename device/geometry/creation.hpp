#pragma once

#include "device/geometry/geometry.hpp"
#include "device/platform/topology.hpp"

namespace plumb {

// The ways to make a geometry from another. Each takes its place in the parent's order of calls
// when it is called, not when its task starts. `child` must outlive the task.

// Within the lease the child is there on return, and the task has nothing to do.
Task duplicate(Geometry& parent, Reservation reservation, OwnedGeometry& child);
inline Task duplicate(Geometry& parent, OwnedGeometry& child) {
  return duplicate(parent, parent.reserve(), child);
}

// Ranks of one colour form a child, in the order of their keys and then of their old ranks. A
// negative colour gives no child.
Task split(Geometry& parent, int colour, int key, Operation::Form form, OwnedGeometry& child);

// By node, or by a level within it. A rank that is not bound within one object of that level gets
// no child.
Task split_by_hardware(Geometry& parent, std::optional<HardwareLevel> level, int key,
                       Operation::Form form, OwnedGeometry& child);

// Local, with a grant of the parent's. Null if the caller is not among these ranks of the parent.
OwnedGeometry child_of(Geometry& parent, const Grant& grant, const RankMap& ranks);

// Called by all of the parent. Each passes the members of its own child, or any table that it is
// not in; different children must not overlap.
Task create(Geometry& parent, Ref<const ConnectionTable> members, OwnedGeometry& child);

// Called by `members` alone, which must all belong to the parent. It touches neither the parent's
// lease nor its order of collectives; `tag` tells concurrent calls apart.
Task create_among(View& parent, Ref<const ConnectionTable> members, int tag, Operation::Form form,
                  OwnedGeometry& child, Device& device);

// The team's rank 0 issues a fresh grant and broadcasts it. For geometries that have no parent.
Task agree_on_grant(Team team, Device& device, Grant& grant);

}  // namespace plumb
