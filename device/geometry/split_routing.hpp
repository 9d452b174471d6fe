#pragma once

#include "device/collective/team.hpp"

namespace plumb {

// Finds the ranks of the team that share the caller's colour, in the order of their keys and then
// of their ranks. A negative colour finds none.
//
// Each colour has an owner, a rank chosen by hashing it. In ceil(log2 p) rounds every rank's entry,
// which is its colour and key, hops to the owner. That sorts them, and the answer goes back along
// the same paths, as an offset and stride where those fit. A rank holds only the colours that pass
// through it, one entry a round on average and a few colours' worth at worst, whatever the size of
// the team; and it talks only to ranks a power of two away.
Task find_members_by_routing(Team team, int colour, int key, RankMap& members);

}  // namespace plumb
