#include "device/collective/area/steps.hpp"

namespace plumb {

// The frame is a stretch of the result. Each member writes its block there once, and whoever wants
// the result copies it out, in one piece if its own blocks are adjacent.
Task collect(Team team, Area& area, const Call& call) {
  const bool wants_result = call.collective != Collective::gather || team.rank() == call.root;
  const auto bytes_of = [&](int rank) {
    return call.collective == Collective::allgatherv ? call.out[rank].bytes()
                                                     : call.bytes / team.size();
  };
  size_t own_start = team.rank() * bytes_of(0);
  if (call.collective == Collective::allgatherv) {
    own_start = 0;
    for (int rank = 0; rank < team.rank(); ++rank) own_start += bytes_of(rank);
  }
  const size_t own_end = own_start + bytes_of(team.rank());
  const bool is_one_piece = call.out.are_adjacent() && call.out.bytes() == call.bytes;

  for (size_t offset = 0; offset == 0 || offset < call.bytes; offset += area.frame_bytes()) {
    co_await area.vacancy();
    const Buffer frame = area.common(std::min(area.frame_bytes(), call.bytes - offset));
    if (call.collective != Collective::gather || !wants_result)
      write_overlap(area, {call.in.cut_to(own_end - own_start), own_start, frame, offset});
    area.arrive(1, call.bytes);
    if (wants_result && offset == 0 && !call.in_place)
      copy_block(team, call.in, call.out[team.rank()]);
    // If the members differ in size, all must stop after the first step.
    if (wants_result || (offset == 0 && call.bytes > area.frame_bytes())) {
      co_await area.all_arrived(1);
      if (area.has_mismatch()) [[unlikely]] {
        team.operation().note_truncation();
        co_return area.end_step();
      }
    }
    if (wants_result) {
      if (is_one_piece) {
        read_overlap(area, {call.out.cut_to(own_start), 0, frame, offset});
        read_overlap(area, {clip(call.out, own_end, SIZE_MAX), own_end, frame, offset});
      }
      size_t start = 0;
      for (int rank = 0; !is_one_piece && rank < team.size(); start += bytes_of(rank++))
        if (rank != team.rank())
          read_overlap(area, {call.out[rank].cut_to(bytes_of(rank)), start, frame, offset});
    }
    area.end_step();
  }
}

namespace {

Task collect_in_area(Team team, const Call& call, int) {
  return run_in_area(team, call, (call.bytes + team.size()) / (team.size() + 1), collect);
}

}  // namespace

const Algorithm algorithms::gather_area{
    .name = "area",
    .serves = Collective::gather,
    .run = collect_in_area,
    .needs = area_needs,
    .time = "(log4(p) + 1) a + n b",
    .messages = no_messages,
};

const Algorithm algorithms::allgather_area{
    .name = "area",
    .serves = allgathers,
    .run = collect_in_area,
    .needs = area_needs,
    .time = "(log4(p) + 1) a + n b",
    .messages = no_messages,
};

}  // namespace plumb
