#include "device/collective/area/steps.hpp"

namespace plumb {
namespace {

// From this much for each rank, it pays to send every rank its share.
constexpr size_t least_share = 8 << 10;

// Each rank is sent its share of every input, and folds those as the tree would.
Task reduce_shares(Team team, const Reduction* reduction, Blocks in, Buffer out) {
  const size_t bytes = in[team.rank()].bytes();
  const Scratch scratch = team.scratch(bytes * team.size());
  const auto operand = [&](int rank) { return Buffer(scratch.data() + rank * bytes, bytes); };
  Batch batch(team);
  for (int distance = 1; distance < team.size(); ++distance) {
    batch.receive(team.behind(distance), operand(team.behind(distance)));
    batch.send(team.ahead(distance), in[team.ahead(distance)]);
  }
  copy(in[team.rank()], operand(team.rank()));
  co_await batch.finish();
  Areas::tree_of(team).fold(ArrivalTree::whole, [&](int left, int right, bool is_last) {
    combine(reduction, operand(left), operand(right), is_last ? out : operand(left));
  });
}

Task combine_shares_by_messages(Team team, const Call& call) {
  const Blocks in = shares_of(call.in, team.size(), *call.reduction);
  const Blocks out = shares_of(call.out, team.size(), *call.reduction);
  const bool is_for_all = call.collective == Collective::allreduce;
  const bool keeps = is_for_all || team.rank() == call.root;
  const Scratch scratch = team.scratch(keeps ? 0 : in[team.rank()].bytes());
  const Buffer result = keeps ? out[team.rank()] : buffer_of(scratch);
  co_await reduce_shares(team, call.reduction, in, result);
  Batch batch(team);
  for (int distance = 1; distance < team.size(); ++distance) {
    if (keeps) batch.receive(team.behind(distance), out[team.behind(distance)]);
    if (is_for_all || team.ahead(distance) == call.root) batch.send(team.ahead(distance), result);
  }
  co_await batch.finish();
}

Task combine_tree_by_messages(Team team, const Call& call) {
  const int top = Areas::tree_of(team).top();
  const bool is_scattered = reduce_scatters.has(call.collective);
  const bool has_room = !is_scattered && call.out.bytes() == call.bytes;
  const Scratch scratch = team.scratch(has_room ? 0 : call.bytes);
  const Buffer result = has_room ? Buffer(call.out) : buffer_of(scratch);
  size_t start = 0;
  size_t own_start = 0;
  for (int rank = 0; is_scattered && rank < team.size(); start += call.in[rank++].bytes()) {
    copy(call.in[rank], result.slice(start, call.in[rank].bytes()));
    if (rank == team.rank()) own_start = start;
  }
  co_await reduce_up_tree(team, call.reduction, is_scattered ? result : Buffer(call.in), result);
  if (call.collective != Collective::reduce) {
    co_await tree_broadcast(team, result, top, call.bytes <= 4096 ? 8 : 2);
    if (is_scattered) copy(clip(result, own_start, call.out.bytes()), call.out);
  } else if (call.root != top) {
    co_await team.exchange(team.rank() == top ? call.root : nobody, result,
                           team.rank() == call.root ? top : nobody, result);
  }
}

}  // namespace

Task reduce_up_tree(Team team, const Reduction* reduction, Buffer in, Buffer out) {
  Partial partial(team.pool(), reduction, in, out);
  for (const ArrivalTree::Junction& junction : Areas::tree_of(team).path()) {
    if (junction.own != 0) {
      co_await team.send(junction.subtrees[0], partial.value());
      co_return;
    }
    for (int index = 1; index < junction.arity; ++index) {
      co_await team.receive(junction.subtrees[index], partial.landing());
      partial.absorb(false);
    }
  }
  partial.settle();
}

Task combine_by_messages(Team team, const Call& call) {
  if (call.bytes < least_share * team.size()) return combine_tree_by_messages(team, call);
  if (reduce_scatters.has(call.collective))
    return reduce_shares(team, call.reduction, call.in, call.out);
  return combine_shares_by_messages(team, call);
}

}  // namespace plumb
