#include "device/collective/area/steps.hpp"

namespace plumb {

Task run_without_area(Team team, const Call& call) {
  const Choice choice = team.view().algorithms()->choose_without_area(call);
  return choice.algorithm->run(team, call, choice.radix);
}

Task earn_and_run(Team team, const Call& call, size_t slot_bytes, AreaBody body) {
  Area* area = nullptr;
  co_await Areas::earn(team, slot_bytes, area);
  Task task = area ? body(team, *area, call)
              : call.reduction && call.reduction->may_round() && Areas::may_earn(team)
                  ? combine_by_messages(team, call)
                  : run_without_area(team, call);
  co_await task;
}

ReducedVector::ReducedVector(Team team, const Area& area, const Call& call)
    : team_(team),
      area_(area),
      call_(call),
      chunk_bytes_(call.bytes <= area.slot_bytes() ? area.slot_bytes()
                                                   : whole_elements(area.slot_bytes(), call)),
      wants_result_(call.collective != Collective::reduce || team.rank() == call.root) {
  for (int rank = 0; reduce_scatters.has(call.collective) && rank < team.rank(); ++rank)
    result_start_ += call.in[rank].bytes();
}

Buffer ReducedVector::input_at(size_t offset) const {
  if (call_.in.are_adjacent()) return call_.in.slice(offset, bytes_at(offset));
  const Buffer own = area_.slot(team_.rank(), bytes_at(offset));
  size_t start = 0;
  for (int rank = 0; rank < team_.size(); start += call_.in[rank++].bytes())
    write_overlap(area_, {call_.in[rank], start, own, offset});
  return own;
}

void ReducedVector::take_result(size_t offset) const {
  read_overlap(area_, {call_.out, result_start_, area_.common(bytes_at(offset)), offset});
}

}  // namespace plumb
