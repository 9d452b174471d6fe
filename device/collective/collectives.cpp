#include "device/collective/collectives.hpp"

#include "device/collective/dispatch.hpp"

namespace plumb {

Task barrier(Team team) {
  static constexpr Call call;
  return run_collective(team, call);
}

Task broadcast(Team team, Buffer data, int root) {
  const Call call{
      .collective = Collective::bcast, .root = root, .bytes = data.bytes(), .out = data};
  co_await run_collective(team, call);
}

Task all_gather(Team team, Buffer mine, Buffer all) {
  const Call call{.collective = Collective::allgather,
                  .bytes = mine.bytes() * team.size(),
                  .in = mine,
                  .out = Blocks(all, mine.bytes())};
  co_await run_collective(team, call);
}

Task all_reduce(Team team, const void* in, void* out, size_t count, Reduction reduction) {
  const size_t bytes = count * reduction.element_bytes;
  const Call call{.collective = Collective::allreduce,
                  .in_place = in == out,
                  .bytes = bytes,
                  .in = Buffer(in, bytes),
                  .out = Buffer(out, bytes),
                  .reduction = &reduction};
  co_await run_collective(team, call);
}

}  // namespace plumb
