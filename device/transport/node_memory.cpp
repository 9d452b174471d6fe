#include "device/transport/node_memory.hpp"

#include "device/platform/shared_mapping.hpp"

namespace plumb {

std::optional<uint64_t> NodeMemory::claim(size_t bytes) const {
  const size_t first = occupancy_.claim(0, granules_, granules_in(bytes));
  if (first == Occupancy::none) return std::nullopt;
  return first * granule;
}

void NodeMemory::release(uint64_t offset, size_t bytes) const {
  // A small area is soon used again, and is not worth interrupting every rank's processor for.
  constexpr size_t least_discarded = 4 << 20;
  if (bytes >= least_discarded) discard_pages({at(offset), bytes});
  occupancy_.release(offset / granule, granules_in(bytes));
}

}  // namespace plumb
