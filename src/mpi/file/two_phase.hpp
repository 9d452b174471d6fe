#pragma once

#include "src/mpi/file/access.hpp"

namespace plumb::mpi {

// What each rank tells all the others at the start of a collective access.
struct Claim {
  Stretch stretch;
  FileRange range;
  int64_t displacement = 0;
  // The length of its filetype's description.
  size_t description_bytes = 0;
  size_t run_bytes = 0;
  // Rank 0's hints decide for all.
  int64_t buffer_bytes = 0;
  int64_t granule_bytes = 0;
  int32_t aggregators = 0;
  Aggregation aggregation = Aggregation::automatic;
  // Its access ascends, and needs neither conversion nor a lock.
  int64_t can_aggregate = 0;
};

// Cuts the file into windows, and deals them out to the aggregators in turn. In each round an
// aggregator moves one window between the file and its memory in few large calls, and exchanges the
// window's contents with the ranks that want them. Both ends of each message work out its bytes
// from the sender's filetype, which travels once, so no list of offsets is ever built or sent.
//
// `claims` has one entry for each rank, and `description` is this rank's encoded filetype.
Task aggregate(Team team, const Access& access, const std::vector<Claim>& claims,
               const std::vector<std::byte>& description);

}  // namespace plumb::mpi
