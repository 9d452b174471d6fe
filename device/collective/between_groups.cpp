#include "device/collective/algorithm/parts.hpp"
#include "device/collective/collectives.hpp"
#include "device/core/error.hpp"

namespace plumb {
namespace {

Task broadcast_between(Team local, Team remote, const Call& call) {
  if (call.root == root_is_here) {
    co_await remote.send(0, call.out);
    co_return;
  }
  if (local.rank() == 0) co_await remote.receive(call.root, call.out);
  co_await broadcast(local, call.out, 0);
}

// Rank 0 holds the stretch of the result that starts at `offset`, and deals it out by the blocks.
Task deal_segment(Team local, const Call& call, size_t offset, Buffer segment) {
  Batch batch(local);
  size_t start = 0;
  for (int rank = 0; rank < local.size(); start += call.in[rank++].bytes()) {
    const size_t first = std::max(start, offset);
    const size_t end = std::min(start + call.in[rank].bytes(), offset + segment.bytes());
    if (first >= end) continue;
    if (rank == local.rank()) batch.receive(0, call.out.slice(first - start, end - first));
    if (local.rank() == 0) batch.send(rank, segment.slice(first - offset, end - first));
  }
  co_await batch.finish();
}

// Each segment is reduced to rank 0 of its group, which hands it to the other group.
Task reduce_between(Team local, Team remote, const Call& call) {
  const size_t step = whole_elements(local.services().algorithm_tables.segment_bytes() / 2, call);
  const bool leads = local.rank() == 0;
  const Scratch ours = local.scratch(leads ? std::min(step, call.bytes) : 0);
  const Scratch theirs = local.scratch(reduce_scatters.has(call.collective) ? ours.size() : 0);
  const int leader = leads ? 0 : nobody;
  Call part{.collective = Collective::reduce, .reduction = call.reduction};
  for (size_t offset = 0; offset == 0 || offset < call.bytes; offset += step) {
    const Buffer out = clip(call.out, offset, step);
    if (call.root == root_is_here) {
      co_await remote.receive(0, out);
      continue;
    }
    part.in = clip(call.in, offset, step);
    part.bytes = part.in.bytes();
    part.out = clip(buffer_of(ours), 0, part.bytes);
    co_await run_collective(local, part);
    if (call.collective == Collective::reduce) {
      if (leads) co_await remote.send(call.root, part.out);
    } else if (call.collective == Collective::allreduce) {
      co_await remote.exchange(leader, part.out, leader, out);
      co_await broadcast(local, out, 0);
    } else {
      const Buffer segment(theirs.data(), part.bytes);
      co_await remote.exchange(leader, part.out, leader, segment);
      co_await deal_segment(local, call, offset, segment);
    }
  }
}

Task move_blocks_between(Team local, Team remote, const Call& call) {
  const bool gathering = gathers.has(call.collective);
  const bool scattering = scatters.has(call.collective);
  Batch batch(remote);
  if (gathering && call.root >= 0) {
    batch.send(call.root, call.in);
  } else if (scattering && call.root >= 0) {
    batch.receive(call.root, call.out);
  } else {
    for (int rank = 0; !scattering && rank < remote.size(); ++rank)
      batch.receive(rank, call.out[rank]);
    for (int step = 0; !gathering && step < remote.size(); ++step) {
      const int rank = (local.rank() + step) % remote.size();
      batch.send(rank, allgathers.has(call.collective) ? Buffer(call.in) : call.in[rank]);
    }
  }
  co_await batch.finish();
}

}  // namespace

Task run_between(Team local, Team remote, const Call& call) {
  if (call.root == root_is_beside) return {};
  if (call.collective == Collective::bcast) return broadcast_between(local, remote, call);
  if (call.reduction) return reduce_between(local, remote, call);
  return move_blocks_between(local, remote, call);
}

}  // namespace plumb
