#include "device/collective/dispatch.hpp"

namespace plumb {

Task run_with_neighbours(Team team, const Call& call, std::span<const int> sources,
                         std::span<const int> destinations, bool grid) {
  const bool same_to_all = call.collective == Collective::neighbor_allgather ||
                           call.collective == Collective::neighbor_allgatherv;
  Batch batch(team);
  for (int index = 0; index < std::ssize(sources); ++index) {
    // A periodic dimension of size 1 or 2 has one rank on both sides. What that rank sends first,
    // downwards, arrives from above.
    const int block = grid ? index ^ 1 : index;
    if (sources[block] >= 0) batch.receive(sources[block], call.out[block]);
  }
  for (int block = 0; block < std::ssize(destinations); ++block)
    if (destinations[block] >= 0)
      batch.send(destinations[block], same_to_all ? Buffer(call.in) : call.in[block]);
  co_await batch.finish();
}

}  // namespace plumb
