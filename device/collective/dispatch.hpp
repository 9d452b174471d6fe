#pragma once

#include "device/collective/table/algorithm_table.hpp"

// This folder runs collectives. A Call describes one, a table chooses its algorithm, and that is a
// coroutine over a Team. This header joins the three.
namespace plumb {

// The algorithm that every rank of the team picks for the call.
inline Choice choose(Team team, const Call& call) {
  const AlgorithmTable* table = team.view().algorithms();
  if (table && team.is_whole_view()) [[likely]]
    return table->choose(call);
  return choose_without_table(team.size(), team.services().algorithm_tables.conditions(), call);
}

// Runs a reduction a segment at a time, through scratch memory where its buffers are not what an
// algorithm expects. Segments depend on sizes alone, so ranks with different layouts agree on them.
Task run_in_segments(Team team, const Call& call, Choice choice);

inline bool needs_segments(const View& view, const Call& call) {
  return call.reduction && (call.bytes > view.services().algorithm_tables.segment_bytes() ||
                            !call.in.is_contiguous() || !call.out.is_contiguous() ||
                            (call.in_place && reduce_scatters.has(call.collective)));
}

// Runs the call with an algorithm that is eligible for it.
inline Task run_collective(Team team, const Call& call, Choice choice) {
  if (needs_segments(team.view(), call)) [[unlikely]]
    return run_in_segments(team, call, choice);
  return choice.algorithm->run(team, call, choice.radix);
}

inline Task run_collective(Team team, const Call& call) {
  return run_collective(team, call, choose(team, call));
}

// The same to its end, for a blocking operation on a whole view. Not to be called from a task.
inline void run_collective_now(Operation& operation, const Call& call, Choice choice) {
  if (choice.algorithm->run_now && !needs_segments(operation.view(), call)) [[likely]]
    choice.algorithm->run_now(operation, call);
  else
    operation.view().services().progress.run(run_collective(Team(operation), call, choice));
}

[[gnu::noinline]] inline void choose_and_run_now(Operation& operation, const Call& call) {
  run_collective_now(operation, call, operation.view().algorithms()->choose(call));
}

// A whole blocking call, on a view that has a table. For a short call the table has its choice
// ready.
[[gnu::always_inline]] inline void run_blocking_collective(View& view, const Call& call) {
  const AlgorithmTable::Shortcut& shortcut = view.algorithms()->shortcut(call.collective);
  const bool is_short = call.bytes < shortcut.bytes_below && !needs_segments(view, call);
  Operation operation(view, Operation::blocking);
  (is_short ? shortcut.run_now : choose_and_run_now)(operation, call);
  operation.check();
}

// The root of a call between two groups, as the ranks of its own group name it.
inline constexpr int root_is_here = -2;
inline constexpr int root_is_beside = -3;

// A collective between two disjoint groups of one view, other than a barrier or scan. The root, and
// the blocks, are those of the remote group; but a reduce-scatter's blocks are the local group's.
Task run_between(Team local, Team remote, const Call& call);

// A neighbourhood collective. Blocks follow the lists, in which a negative rank is no neighbour.
// On a `grid` both list, for each dimension, the rank below and then the rank above.
Task run_with_neighbours(Team team, const Call& call, std::span<const int> sources,
                         std::span<const int> destinations, bool grid);

}  // namespace plumb
