#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

Task copy_in_pieces(Team team, Buffer from, Buffer to) {
  const size_t piece = std::max<size_t>(chunk_bytes(team) / 4, 64);
  for (size_t offset = 0; offset < from.bytes(); offset += piece) {
    co_await team.services().messenger.scheduler().next_round();
    copy_block(team, clip(from, offset, piece), clip(to, offset, piece));
  }
}

}  // namespace

Task copy_block_between_polls(Team team, Buffer from, Buffer to) {
  if (from.bytes() > chunk_bytes(team) && team.services().messenger.has_large_transfers())
    return copy_in_pieces(team, from, to);
  copy_block(team, from, to);
  return {};
}

}  // namespace plumb
