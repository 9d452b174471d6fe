#include <gtest/gtest.h>

#include <set>

#include "device/collective/table/registry.hpp"
#include "tests/device/node_cost/cost_models.hpp"
#include "tests/device/node_cost/survey.hpp"

namespace plumb::test {
namespace {

// Empty if no count is over its bound.
std::string excess(const Counts& counts, const Counts& bound) {
  std::string text;
  const auto check = [&](const char* what, int64_t count, int64_t most) {
    if (count > most) text += fmt::format("{} {} > {}; ", what, count, most);
  };
  check("L3 lines", counts.l3.lines, bound.l3.lines);
  check("L3 bytes", counts.l3.bytes, bound.l3.bytes);
  check("NUMA lines", counts.numa.lines, bound.numa.lines);
  check("NUMA bytes", counts.numa.bytes, bound.numa.bytes);
  check("system calls", counts.system_calls, bound.system_calls);
  check("depth", counts.depth, bound.depth);
  return text;
}

TEST(NodeCost, DomainsAreTheSmallerOfAnL3AndANumaNode) {
  for (const Machine& machine : machines()) {
    EXPECT_NE(machine.l3s, machine.numa_nodes) << machine.name;
    EXPECT_EQ(machine.domains, std::max(machine.l3s, machine.numa_nodes)) << machine.name;
  }
}

TEST(NodeCost, EveryAlgorithmKeepsToItsCostModel) {
  for (const CountedCall& call : survey())
    for (const auto& [choice, result] : call.entries)
      EXPECT_EQ(excess(result.counts, bound_on(*call.machine, call.collective, call.bytes, choice)),
                "")
          << call.describe() << " by " << choice.name();
}

TEST(NodeCost, NoCostModelAllowsMoreThanThreeTimesTheLinesThatCross) {
  for (const CountedCall& call : survey())
    for (const auto& [choice, result] : call.entries) {
      const Counts bound = bound_on(*call.machine, call.collective, call.bytes, choice);
      EXPECT_LE(bound.l3.lines + bound.numa.lines,
                3 * (result.counts.l3.lines + result.counts.numa.lines))
          << call.describe() << " by " << choice.name();
    }
}

TEST(NodeCost, EveryAlgorithmForOneNodeIsCountedOnEveryMachine) {
  std::set<std::tuple<const Machine*, Collective, const Algorithm*>> counted;
  for (const CountedCall& call : survey())
    for (const CountedCall::Entry& entry : call.entries)
      counted.emplace(call.machine, call.collective, entry.choice.algorithm);
  for (const CountedCall& call : survey())
    for (const Algorithm* algorithm : registry()) {
      const bool is_one_node = (algorithm->needs & need::shared_nodes) == 0;
      const bool fits_size = (algorithm->needs & need::power_of_two) == 0 ||
                             std::has_single_bit(call.machine->cores.size());
      if (!algorithm->serves.has(call.collective) || !is_one_node || !fits_size) continue;
      EXPECT_TRUE(counted.contains({call.machine, call.collective, algorithm}))
          << call.describe() << " by " << algorithm->name;
    }
}

void expect_choice_within(double factor, const CountedCall& call, const CountedCall::Entry& rival) {
  EXPECT_LE(static_cast<double>(call.entries[0].result.cost),
            factor * static_cast<double>(rival.result.cost))
      << call.describe() << ": " << call.entries[0].choice.name() << " against "
      << rival.choice.name();
}

// Recursive halving is the cheapest reduction here, since ranks are in the order of the cores and
// its copies in private memory are not counted.
TEST(NodeCost, TheRulesChooseWithinAFactorOfTheCheapest) {
  for (const CountedCall& call : survey())
    expect_choice_within(reductions.has(call.collective) ? 2.2 : 1.5, call, call.cheapest());
}

TEST(NodeCost, TheRulesChooseTheCheaperOfTheAreasReductions) {
  for (const CountedCall& call : survey())
    for (const CountedCall::Entry& entry : call.entries)
      if (reductions.has(call.collective) && entry.choice.algorithm->uses_area())
        expect_choice_within(1.15, call, entry);
}

// With ranks in the order of the cores, a tree over rank numbers would cross almost as little.
TEST(NodeCost, AnAreaKeepsToItsModelInAnyOrderOfRanksOnlyByFollowingTheDomains) {
  const std::tuple<Collective, size_t, const Algorithm*> calls[] = {
      {Collective::barrier, 0, &algorithms::barrier_area},
      {Collective::allreduce, 8, &algorithms::reduction_area},
      {Collective::reduce, 2048, &algorithms::reduction_area},
      {Collective::allreduce, 32 << 10, &algorithms::reduction_area_shares}};
  for (const Machine& in_order : machines()) {
    const Machine machine = in_order.dealt_round();
    for (const auto& [collective, bytes, algorithm] : calls) {
      SCOPED_TRACE(fmt::format("{}: {} of {} bytes", machine.name, name_of(collective), bytes));
      const Counts bound = bound_on(machine, collective, bytes, {algorithm});
      EXPECT_EQ(excess(CountedJob(machine).count(collective, bytes, {algorithm}).counts, bound),
                "");
      EXPECT_NE(
          excess(CountedJob(machine, false).count(collective, bytes, {algorithm}).counts, bound),
          "");
    }
  }
}

TEST(NodeCost, ABroadcastWrittenForEachReaderBreaksTheAreasModel) {
  for (const Machine& machine : machines()) {
    const Counts bound = bound_on(machine, Collective::bcast, 2048, {&algorithms::bcast_area});
    const Counts counts =
        CountedJob(machine).count(Collective::bcast, 2048, {&algorithms::bcast_flat}).counts;
    EXPECT_GT(counts.l3.lines, 2 * bound.l3.lines) << machine.name;
    EXPECT_GT(counts.numa.lines, 2 * bound.numa.lines) << machine.name;
  }
}

}  // namespace
}  // namespace plumb::test
