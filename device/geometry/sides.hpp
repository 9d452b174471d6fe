#pragma once

#include "device/connection/connection_table.hpp"

namespace plumb {

// The two groups of an intercommunicator. Its geometry holds both, one after the other, in an order
// that both sides agree on; so it has one context and one lease, and is duplicated like any other.
struct Sides : Counted {
  // Ranks of the geometry.
  RankMap local_ranks;
  RankMap remote_ranks;
  Ref<const ConnectionTable> local;
  Ref<const ConnectionTable> remote;
};

}  // namespace plumb
