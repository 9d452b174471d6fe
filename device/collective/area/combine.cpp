#include "device/collective/area/steps.hpp"

namespace plumb {

// Each chunk takes one pass over the members, in whatever order they get to run. That makes it the
// best there is where ranks share cores, and the shortest chain for short vectors.
Task combine_in_tree(Team team, Area& area, const Call& call) {
  const ReducedVector vector(team, area, call);
  for (size_t offset = 0; offset == 0 || offset < call.bytes; offset += vector.chunk_bytes()) {
    co_await area.vacancy();
    area.arrive(1, call.bytes, call.reduction, vector.input_at(offset));
    // If the members differ in size, all must stop after the first step.
    if (vector.wants_result() || (offset == 0 && call.bytes > vector.chunk_bytes())) {
      co_await area.all_arrived(1);
      if (area.has_mismatch()) [[unlikely]] {
        team.operation().note_truncation();
        co_return area.end_step();
      }
      if (call.bytes != 0 && vector.wants_result()) vector.take_result(offset);
    }
    area.end_step();
  }
}

namespace {

Task barrier_in_area(Team team, const Call& call, int) {
  return run_in_area(team, call, 0, combine_in_tree);
}

}  // namespace

const Algorithm algorithms::barrier_area{
    .name = "area",
    .serves = Collective::barrier,
    .run = barrier_in_area,
    .needs = area_needs,
    .time = "(log4(p) + 1) a",
    .messages = no_messages,
};

const Algorithm algorithms::reduction_area{
    .name = "area",
    .serves = {Collective::reduce, Collective::allreduce, Collective::reduce_scatter,
               Collective::reduce_scatter_block},
    .run = reduce_in_area<combine_in_tree>,
    .needs = area_needs | need::commutative_op,
    .time = "(log4(p) + 1) a + n (2 b + 3 log4(p) c)",
    .messages = no_messages,
};

}  // namespace plumb
