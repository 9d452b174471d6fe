#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

Task allgather_through_scratch(Team team, const Call& call, Task (*rounds)(Team, Blocks)) {
  const Scratch scratch = team.scratch(call.bytes);
  const ScratchArray<Buffer> list(team.pool(), team.size());
  size_t offset = 0;
  for (int rank = 0; rank < team.size(); offset += list[rank++].bytes())
    list[rank] = clip(buffer_of(scratch), offset, call.out[rank].bytes());
  copy_block(team, call.in, list[team.rank()]);
  const Blocks packed(buffer_of(scratch), list.data());
  co_await rounds(team, packed);
  for (int rank = 0; rank < team.size(); ++rank) copy(list[rank], call.out[rank]);
}

}  // namespace

Task allgather_adjacent(Team team, const Call& call, Task (*rounds)(Team, Blocks)) {
  if (!call.out.are_adjacent()) return allgather_through_scratch(team, call, rounds);
  if (!call.in_place) copy_block(team, call.in, call.out[team.rank()]);
  return rounds(team, call.out);
}

}  // namespace plumb
