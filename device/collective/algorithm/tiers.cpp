#include "device/collective/algorithm/tiers.hpp"

#include "device/collective/area/steps.hpp"

namespace plumb {
namespace {

// Short messages favour few rounds, and long ones few copies from each rank.
int radix_within_group(size_t bytes) { return bytes <= 4096 ? 8 : 2; }

}  // namespace

Task Tiers::reduce_up(const Reduction* reduction, Buffer& value, Buffer out) const {
  Area* area = nullptr;
  const bool follows_area =
      groups_are_nodes() && Areas::may_earn(own_group()) &&
      (!reduction || reduction->element_bytes <= Areas::largest_slot(team_.services()));
  if (follows_area) co_await Areas::find(own_group(), value.bytes(), area);
  if (area) {
    const Call call{.collective = Collective::reduce,
                    .bytes = value.bytes(),
                    .in = value,
                    .out = out,
                    .reduction = reduction};
    co_await combine_in_tree(own_group(), *area, call);
    value = out;
    co_return;
  }
  if (follows_area && reduction) {
    const Team group = own_group();
    const int top = Areas::tree_of(group).top();
    co_await reduce_up_tree(group, reduction, value, out);
    if (top != 0)
      co_await group.exchange(group.rank() == top ? 0 : nobody, out, leads() ? top : nobody, out);
    value = out;
    co_return;
  }
  for (const Hierarchy::Tier& tier : hierarchy_.tiers()) {
    const Team team(team_.operation(), tier.ranks, tier.place);
    co_await tree_reduce(team, reduction, value, out, 0, radix_within_group(value.bytes()));
    value = out;
  }
}

Task Tiers::gather_up(const Call& call) const {
  const Team group = own_group();
  const size_t each = call.bytes / team_.size();
  Area* area = nullptr;
  if (groups_are_nodes()) co_await Areas::find(group, each, area);
  if (area) {
    const Call part{
        .collective = Collective::gather,
        .in_place = call.in_place,
        .bytes = each * group.size(),
        .in = call.in,
        .out = {call.out.range(leader(group_), leader(group_ + 1)), call.out[0].bytes()}};
    co_await collect(group, *area, part);
  } else if (leads()) {
    if (!call.in_place) copy_block(team_, call.in, call.out[team_.rank()]);
    for (int rank = 1; rank < group.size(); ++rank)
      co_await group.receive(rank, call.out[team_.rank() + rank]);
  } else {
    co_await group.send(0, call.in);
  }
}

Task Tiers::broadcast_down(Buffer data, int holder) const {
  if (groups_are_nodes()) {
    const Call call{.collective = Collective::bcast,
                    .in_place = team_.rank() == holder,
                    .bytes = data.bytes(),
                    .out = data};
    bool done = false;
    co_await distribute(own_group(), call, done);
    if (done) co_return;
  }
  for (size_t index = hierarchy_.tiers().size(); index-- > 0;) {
    const Hierarchy::Tier& tier = hierarchy_.tiers()[index];
    const Team team(team_.operation(), tier.ranks, tier.place);
    co_await tree_broadcast(team, data, 0, radix_within_group(data.bytes()),
                            tier.ranks.find(holder));
  }
}

int64_t Tiers::messages_among_leaders(Problem problem) {
  const Reduction commutative;
  const Call call{
      .collective = problem.collective, .bytes = problem.bytes, .reduction = &commutative};
  const Choice choice = choose_without_table(problem.groups, {}, call);
  problem.ranks = problem.groups;
  problem.radix = choice.radix;
  return choice.algorithm->messages(problem);
}

}  // namespace plumb
