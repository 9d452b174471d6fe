#include "device/collective/algorithm/parts.hpp"

namespace plumb {
namespace {

// Each rank adds its own to the prefix and passes it on, a chunk at a time.
Task scan_along_chain(Team team, const Call& call, int) {
  const int next = team.rank() + 1 < team.size() ? team.rank() + 1 : nobody;
  const size_t chunk = whole_elements(chunk_bytes(team), call);
  const size_t slot = std::min(chunk, call.bytes);
  const Scratch scratch = team.scratch(2 * slot);
  for (size_t offset = 0; offset == 0 || offset < call.bytes; offset += chunk) {
    const Buffer own = clip(call.in, offset, chunk);
    const Buffer out = clip(call.out, offset, chunk);
    Buffer inclusive = own;
    if (team.rank() == 0) {
      if (call.collective == Collective::scan) copy(own, out);
    } else {
      const Buffer prefix(scratch.data(), own.bytes());
      co_await team.receive(team.rank() - 1, prefix);
      inclusive = call.collective == Collective::scan ? out : prefix.slice(slot, own.bytes());
      combine(call.reduction, prefix, own, inclusive);
      if (call.collective == Collective::exscan) copy(prefix, out);
    }
    co_await team.send(next, inclusive);
  }
}

}  // namespace

const Algorithm algorithms::scan_chain{
    .name = "chain",
    .serves = scans,
    .run = scan_along_chain,
    .time = "(p - 2 + n / chunk) (a + chunk (2 b + c))",
    .scratch = "2 chunk",
    .messages =
        [](const Problem& problem) {
          return (problem.ranks - 1) *
                 chunks_in(problem.bytes,
                           whole_elements(problem.chunk_bytes, problem.element_bytes));
        },
};

}  // namespace plumb
