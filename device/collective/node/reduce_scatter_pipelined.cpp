#include "device/collective/node/pipeline.hpp"

namespace plumb {
namespace {

Task reduce_scatter_through_rings(Team team, const Call& call, int depth) {
  Pipeline pipeline(team, call.in.largest(team.size()), call.reduction->element_bytes, depth);
  for (int64_t sent = 0; sent - depth < pipeline.pieces(); ++sent) {
    for (int distance = 1; pipeline.has(sent) && distance < team.size(); ++distance)
      pipeline.send(team.behind(distance), call.in[team.behind(distance)], sent);
    if (sent < depth) continue;
    co_await reduce_pieces(team, call.reduction, pipeline.cut(call.in[team.rank()], sent - depth),
                           pipeline.cut(call.out, sent - depth));
    co_await pipeline.keep_pace();
  }
  co_await pipeline.finish();
}

}  // namespace

const Algorithm algorithms::reduce_scatter_pipelined{
    .name = "pipelined",
    .serves = reduce_scatters,
    .run = reduce_scatter_through_rings,
    .needs = need::one_node | need::commutative_op,
    .radix = 2,
    .time = "a + n (b + c) (p - 1) / p",
    .scratch = "piece",
    .messages =
        [](const Problem& problem) {
          return Pipeline::messages(problem, problem.largest_block, problem.element_bytes);
        },
};

}  // namespace plumb
