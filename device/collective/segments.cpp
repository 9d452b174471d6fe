#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

Task segments_of_vector(Team team, const Call& call, Choice choice) {
  const size_t step = whole_elements(team.services().algorithm_tables.segment_bytes(), call);
  const bool staged = !call.in.is_contiguous() || !call.out.is_contiguous();
  const Scratch stage = team.scratch(staged ? std::min(step, call.bytes) : 0);
  Call part = call;
  for (size_t offset = 0; offset == 0 || offset < call.bytes; offset += step) {
    const Buffer out = clip(call.out, offset, step);
    part.in = clip(call.in, offset, step);
    part.out = out;
    part.bytes = part.in.bytes();
    if (staged) {
      const Buffer packed(stage.data(), part.bytes);
      copy(part.in, packed);
      part.in = packed;
      part.out = packed.slice(0, out.bytes());
    }
    co_await choice.algorithm->run(team, part, choice.radix);
    if (staged) copy(part.out, out);
  }
}

// A segment is the same stretch of every block. In place, its result lands on input that this
// segment or an earlier one has used.
Task segments_of_blocks(Team team, const Call& call, Choice choice) {
  const size_t segment = team.services().algorithm_tables.segment_bytes();
  const size_t step = call.bytes <= segment ? segment : whole_elements(segment / team.size(), call);
  const size_t longest = call.in.largest(team.size());
  const bool stage_in = !call.in.is_contiguous();
  const bool stage_out = !call.out.is_contiguous() || call.in_place;
  const Scratch inputs = team.scratch(stage_in ? std::min(step * team.size(), call.bytes) : 0);
  const Scratch result = team.scratch(stage_out ? std::min(step, call.out.bytes()) : 0);
  const ScratchArray<Buffer> blocks(team.pool(), team.size());
  Call part = call;
  part.in = Blocks({}, blocks.data());
  part.in_place = false;
  for (size_t offset = 0; offset == 0 || offset < longest; offset += step) {
    part.bytes = 0;
    for (int rank = 0; rank < team.size(); ++rank) {
      const Buffer block = clip(call.in[rank], offset, step);
      blocks[rank] = stage_in ? Buffer(inputs.data() + part.bytes, block.bytes()) : block;
      if (stage_in) copy(block, blocks[rank]);
      part.bytes += block.bytes();
    }
    const Buffer out = clip(call.out, offset, step);
    part.out = stage_out ? Buffer(result.data(), out.bytes()) : out;
    co_await choice.algorithm->run(team, part, choice.radix);
    if (stage_out) copy(part.out, out);
  }
}

}  // namespace

Task run_in_segments(Team team, const Call& call, Choice choice) {
  if (reduce_scatters.has(call.collective)) return segments_of_blocks(team, call, choice);
  return segments_of_vector(team, call, choice);
}

}  // namespace plumb
