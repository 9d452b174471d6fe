#pragma once

#include "device/collective/algorithm/message_counts.hpp"
#include "device/collective/algorithm/partial.hpp"
#include "device/collective/pattern/hypercube.hpp"
#include "device/collective/pattern/knomial_tree.hpp"
#include "device/collective/scratch_array.hpp"

// This folder holds the algorithms that work by messages between ranks anywhere, a file for each.
// This header declares the stages that several of them share.
namespace plumb {

// Down and up a k-nomial tree. `out` matters only at the root, and elsewhere may lend its memory.
// The reduction keeps rank order if the root is 0. A `holder` has the data, and is not sent it.
Task tree_broadcast(Team team, Buffer data, int root, int radix, int holder = nobody);
Task tree_reduce(Team team, const Reduction* reduction, Buffer in, Buffer out, int root, int radix);

// Rings. The first leaves the reduction of each rank's block in that rank's `out`.
Task ring_reduce_scatter(Team team, const Reduction* reduction, Blocks in, Buffer out);
Task ring_allgather(Team team, Blocks blocks);

// Bruck's allgather of adjacent blocks. With a `source`, which has them all and is sent none, the
// blocks are numbered from that rank.
Task bruck_allgather(Team team, Blocks blocks, int source = nobody);
int64_t bruck_allgather_messages(int64_t ranks);

// Runs an allgather that needs adjacent blocks, through scratch memory if the call's are not.
Task allgather_adjacent(Team team, const Call& call, Task (*rounds)(Team, Blocks));

// Recursive halving of a vector. Each corner of the cube ends with its share, reduced, in `work`;
// a rank that sits out only hands its input to its partner.
Task halve_vector(Team team, Hypercube cube, const Reduction* reduction, Buffer in, Buffer work);
inline Buffer share_of(const Buffer& vector, const Reduction& reduction, int corner, int distance) {
  const auto share = Hypercube::share(elements_in(vector.bytes(), reduction), corner, distance);
  return vector.slice(share.first * reduction.element_bytes, share.count * reduction.element_bytes);
}

}  // namespace plumb
