#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// In round r, the ranks whose sum is r swap blocks, a chunk at a time through scratch memory.
Task alltoall_by_swaps(Team team, const Call& call, int) {
  const size_t chunk = chunk_bytes(team);
  const Scratch scratch = team.scratch(std::min(chunk, call.in.largest(team.size())));
  const Rotation rounds(team.size(), team.rank());
  for (int round = 0; round < team.size(); ++round) {
    const int peer = rounds.place_of(round);
    if (peer == team.rank()) continue;
    const size_t bytes = std::max(call.in[peer].bytes(), call.out[peer].bytes());
    for (size_t offset = 0; offset == 0 || offset < bytes; offset += chunk) {
      const Buffer piece = clip(call.in[peer], offset, chunk);
      const Buffer saved(scratch.data(), piece.bytes());
      copy(piece, saved);
      co_await team.exchange(peer, saved, peer, clip(call.out[peer], offset, chunk));
    }
  }
  if (!call.in_place) copy_block(team, call.in[team.rank()], call.out[team.rank()]);
}

}  // namespace

const Algorithm algorithms::alltoall_in_place{
    .name = "in_place",
    .serves = alltoalls,
    .run = alltoall_by_swaps,
    .time = "(p + n / chunk) a + 2 n b",
    .scratch = "chunk",
    .messages =
        [](const Problem& problem) {
          return all_pairs(problem) * chunks_in(problem.bytes / problem.ranks, problem.chunk_bytes);
        },
};

}  // namespace plumb
