#include "device/collective/node/pipeline.hpp"

namespace plumb {
namespace {

// The root reduces each piece where it arrives, while the others write the next.
Task reduce_through_rings(Team team, const Call& call, int depth) {
  Pipeline pipeline(team, call.bytes, call.reduction->element_bytes, depth);
  for (int64_t piece = 0; pipeline.has(piece); ++piece) {
    if (team.rank() == call.root) {
      co_await reduce_pieces(team, call.reduction, pipeline.cut(call.in, piece),
                             pipeline.cut(call.out, piece));
    } else {
      pipeline.send(call.root, call.in, piece);
      co_await pipeline.keep_pace();
    }
  }
  co_await pipeline.finish();
}

}  // namespace

const Algorithm algorithms::reduce_pipelined{
    .name = "pipelined",
    .serves = Collective::reduce,
    .run = reduce_through_rings,
    .needs = need::one_node | need::commutative_op,
    .radix = 2,
    .time = "a + (p - 1) n c",
    .scratch = "piece",
    .messages =
        [](const Problem& problem) {
          return Pipeline::messages(problem, problem.bytes, problem.element_bytes) / problem.ranks;
        },
};

}  // namespace plumb
