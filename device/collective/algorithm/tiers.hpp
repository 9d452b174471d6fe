#pragma once

#include "device/collective/algorithm/parts.hpp"

namespace plumb {

// A whole view as groups, which are its nodes or, on one node, its domains. Within a node, data
// goes through its area, or else follows trees through the domains; the leaders run whatever the
// rules choose for so many ranks.
class Tiers {
 public:
  explicit Tiers(Team team)
      : team_(team),
        hierarchy_(Hierarchy::of(team.view().members(), team.services().directory, team.rank())),
        group_(hierarchy_.group_of(team.rank())) {}

  int group() const { return group_; }
  int group_of(int rank) const { return hierarchy_.group_of(rank); }
  int groups() const { return hierarchy_.leaders().size(); }
  // One past the last group gives the size of the view.
  int leader(int group) const {
    return group < groups() ? hierarchy_.leaders()[group] : team_.size();
  }
  bool leads() const { return leader(group_) == team_.rank(); }
  // Only for a rank that leads.
  Team leaders() const { return {team_.operation(), hierarchy_.leaders(), group_}; }

  // Reduces the group's `value`s to its leader, in `out`. `value` then names the result.
  Task reduce_up(const Reduction* reduction, Buffer& value, Buffer out) const;
  // Brings the blocks of a group whose ranks are in order to its leader's `call.out`.
  Task gather_up(const Call& call) const;
  // The rank `holder` has the data already, perhaps in read-only memory.
  Task broadcast_down(Buffer data, int holder = nobody) const;
  Pool& pool() const { return team_.pool(); }

  // For cost models: one pass up or down, and a collective among the leaders.
  static int64_t messages_within(const Problem& problem) { return problem.ranks - problem.groups; }
  static int64_t messages_among_leaders(Problem problem);

 private:
  bool groups_are_nodes() const { return team_.view().algorithms()->shape().nodes > 1; }
  Team own_group() const {
    return {team_.operation(), hierarchy_.own_group().ranks, hierarchy_.own_group().place};
  }

  Team team_;
  const Hierarchy& hierarchy_;
  int group_;
};

}  // namespace plumb
