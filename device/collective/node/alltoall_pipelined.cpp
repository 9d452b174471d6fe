#include "device/collective/node/pipeline.hpp"

namespace plumb {
namespace {

// An allgather is an alltoall that has one block for all.
Task blocks_through_rings(Team team, const Call& call, int depth) {
  const auto block_for = [&](int rank) {
    return call.collective == Collective::allgather ? Buffer(call.in) : call.in[rank];
  };
  Pipeline pipeline(team, call.bytes / team.size(), 1, depth);
  for (int64_t sent = 0; sent - depth < pipeline.pieces(); ++sent) {
    for (int distance = 1; pipeline.has(sent) && distance < team.size(); ++distance)
      pipeline.send(team.behind(distance), block_for(team.behind(distance)), sent);
    if (!call.in_place)
      copy_block(team, pipeline.cut(block_for(team.rank()), sent),
                 pipeline.cut(call.out[team.rank()], sent));
    for (int distance = 1; sent >= depth && distance < team.size(); ++distance)
      co_await team.receive(team.ahead(distance),
                            pipeline.cut(call.out[team.ahead(distance)], sent - depth));
    co_await pipeline.keep_pace();
  }
  co_await pipeline.finish();
}

int64_t blocks_through_rings_messages(const Problem& problem) {
  return Pipeline::messages(problem, problem.bytes / problem.ranks, 1);
}

}  // namespace

const Algorithm algorithms::allgather_pipelined{
    .name = "pipelined",
    .serves = Collective::allgather,
    .run = blocks_through_rings,
    .needs = need::one_node,
    .radix = 2,
    .time = "a + n b",
    .messages = blocks_through_rings_messages,
};

const Algorithm algorithms::alltoall_pipelined{
    .name = "pipelined",
    .serves = Collective::alltoall,
    .run = blocks_through_rings,
    .needs = need::one_node | need::separate_buffers,
    .radix = 2,
    .time = "a + n b",
    .messages = blocks_through_rings_messages,
};

}  // namespace plumb
