#include "device/collective/node/pipeline.hpp"

namespace plumb {
namespace {

// Three stages at once: inputs go to the owner of their share, it reduces them, and results return.
Task allreduce_through_rings(Team team, const Call& call, int depth) {
  const Blocks in = shares_of(call.in, team.size(), *call.reduction);
  const Blocks out = shares_of(call.out, team.size(), *call.reduction);
  Pipeline pipeline(team, in[0].bytes(), call.reduction->element_bytes, depth);
  for (int64_t sent = 0; sent - depth - depth < pipeline.pieces(); ++sent) {
    for (int distance = 1; pipeline.has(sent) && distance < team.size(); ++distance)
      pipeline.send(team.behind(distance), in[team.behind(distance)], sent);
    const int64_t reduced = sent - depth;
    if (pipeline.has(reduced)) {
      co_await reduce_pieces(team, call.reduction, pipeline.cut(in[team.rank()], reduced),
                             pipeline.cut(out[team.rank()], reduced));
      for (int distance = 1; distance < team.size(); ++distance)
        pipeline.send(team.behind(distance), out[team.rank()], reduced);
    }
    const int64_t returned = reduced - depth;
    for (int distance = 1; pipeline.has(returned) && distance < team.size(); ++distance)
      co_await team.receive(team.ahead(distance),
                            pipeline.cut(out[team.ahead(distance)], returned));
    co_await pipeline.keep_pace();
  }
  co_await pipeline.finish();
}

int64_t allreduce_through_rings_messages(const Problem& problem) {
  const size_t element = problem.element_bytes;
  const size_t share = (problem.bytes / element + problem.ranks - 1) / problem.ranks * element;
  return 2 * Pipeline::messages(problem, share, element);
}

}  // namespace

const Algorithm algorithms::allreduce_pipelined{
    .name = "pipelined",
    .serves = Collective::allreduce,
    .run = allreduce_through_rings,
    .needs = need::one_node | need::commutative_op,
    .radix = 2,
    .time = "2 a + n (2 b + c) (p - 1) / p",
    .scratch = "piece",
    .messages = allreduce_through_rings_messages,
};

}  // namespace plumb
