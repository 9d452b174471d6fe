#include <set>

#include "tests/device/collective/support.hpp"
#include "tests/device/collective/sweep.hpp"

namespace plumb::test {
namespace {

int64_t messages_so_far(Simulation& simulation) {
  int64_t total = 0;
  for (int rank = 0; rank < simulation.size(); ++rank)
    total += static_cast<int64_t>(simulation.rank(rank).device().messenger().messages_sent());
  return total;
}

// Cost models describe one segment, and cannot know the sizes of blocks that vary.
bool is_modelled(const Trial& trial, const Call& call, const AlgorithmTables& tables) {
  if (call.reduction && call.bytes > tables.segment_bytes()) return false;
  return !unsized_collectives.has(trial.collective) ||
         (trial.elements + 1) * trial.element_bytes <= tables.chunk_bytes();
}

using Exercised = std::set<const Algorithm*>;

// `skipped` have been run at this size already, on another placement.
void check_algorithms(Ref<const Job> job, size_t each, Exercised& exercised,
                      const Exercised& skipped = {}, bool areas = false) {
  const auto ranks = static_cast<size_t>(job->size());
  Simulation simulation(
      std::move(job),
      {.seed = ranks, .jitter = 3000, .cross_process_copy = true, .node_areas = areas},
      tiny_limits().set("PLUMB_AREA_AFTER", "0"));
  simulation.start();
  const Geometry& world = simulation.rank(0).world();
  const AlgorithmTables& tables = world.services().algorithm_tables;
  // A vector has more elements than ranks, or fewer, or more than a segment; blocks stay small.
  const std::vector<size_t> lengths{ranks + 3, 1, 0, 530, ranks - 1, 2 * ranks};
  const std::vector<size_t> blocks{3, 1, 0, 530 / ranks + 1, 2, 5};
  for (const auto& [trial, choice] : sweep(*world.algorithms(), lengths, blocks, each, ranks)) {
    const Rehearsal first(trial, 0, simulation.size());
    if (skipped.contains(choice.algorithm) || !choice.algorithm->can_serve(first.call())) continue;
    const int64_t before = messages_so_far(simulation);
    expect_right(simulation, trial, choice);
    exercised.insert(choice.algorithm);
    // Asking for an area takes messages, and a direct copy falls back to them for data with gaps.
    if (areas || !is_modelled(trial, first.call(), tables) ||
        (choice.algorithm->needs & need::cross_process_copy && trial.gaps != Gaps::nowhere))
      continue;
    ASSERT_EQ(messages_so_far(simulation) - before,
              choice.algorithm->messages(problem_of(world, trial, first.call(), choice)))
        << choice.name() << " on " << ranks << " ranks, " << trial.describe();
  }
  simulation.finalize();
}

// Runs of 1 to 5 ranks, or the same numbers dealt out of order.
std::vector<int> uneven_groups(int ranks, bool in_order) {
  std::vector<int> groups;
  for (int group = 0; std::ssize(groups) < ranks; ++group)
    groups.resize(std::min<size_t>(ranks, groups.size() + (3 * group + 2) % 5 + 1), group);
  if (!in_order) std::shuffle(groups.begin(), groups.end(), std::mt19937(ranks));
  return groups;
}

class EveryAlgorithm : public testing::TestWithParam<int> {};

TEST_P(EveryAlgorithm, MatchesTheReferenceAndItsCostModel) {
  const int ranks = GetParam();
  const size_t each = ranks <= 9 ? 6 : ranks <= 17 ? 4 : 1;
  Exercised exercised;
  check_algorithms(make_ref<Job>(1, ranks, ranks), each, exercised);

  const Exercised anywhere = exercised;
  const std::vector<int> one_node(ranks, 0);
  std::vector<int> alternate(ranks);
  for (int rank = 0; rank < ranks; ++rank) alternate[rank] = rank / 2 % 2;
  for (const bool in_order : {true, false}) {
    const std::vector<int> groups = uneven_groups(ranks, in_order);
    check_algorithms(make_ref<Job>(1, groups, alternate), each, exercised, anywhere);
    check_algorithms(make_ref<Job>(1, one_node, groups), each, exercised, anywhere);
    check_algorithms(make_ref<Job>(1, one_node, groups), each, exercised, anywhere, true);
  }
  check_algorithms(make_ref<Job>(1, ranks, 6, 2), each, exercised, anywhere, true);
  check_algorithms(make_ref<Job>(1, ranks, 6, 2), each, exercised, anywhere);

  for (const Algorithm* algorithm : registry())
    EXPECT_TRUE(ranks != 16 || exercised.contains(algorithm)) << algorithm->name;
}

INSTANTIATE_TEST_SUITE_P(AtEachSize, EveryAlgorithm,
                         testing::Values(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17,
                                         31, 32, 33, 64),
                         testing::PrintToStringParamName());

Task late_barrier(SimulatedRank& rank, Choice choice, int late, int& entered) {
  if (rank.rank() == late) co_await rank.pause(1e6);
  ++entered;
  co_await rehearse_on_world(rank, {}, choice);
  EXPECT_EQ(entered, rank.world().size()) << choice.name() << ", late rank " << late;
}

TEST(EveryBarrier, HoldsAllRanksUntilTheLastArrives) {
  for (const int per_node : {11, 4}) {
    Simulation simulation(make_ref<Job>(1, 11, per_node, 2), {.node_areas = true});
    simulation.start();
    for (const Algorithm* algorithm : simulation.rank(0).world().algorithms()->eligible({})) {
      for (int late = 0; late < simulation.size(); ++late) {
        int entered = 0;
        const Choice choice{algorithm, algorithm->radix};
        simulation.run(
            [&](SimulatedRank& rank) { return late_barrier(rank, choice, late, entered); });
      }
    }
    simulation.finalize();
  }
}

TEST(TheReference, CatchesAnAlgorithmThatLosesRankOrder) {
  Simulation simulation(make_ref<Job>(1, 5, 5));
  simulation.start();
  const Trial trial{
      .collective = Collective::allreduce, .elements = 40, .arithmetic = Arithmetic::ordered};
  EXPECT_THROW(expect_right(simulation, trial, {&algorithms::allreduce_ring}), std::runtime_error);
  simulation.finalize();
}

TEST(TheRules, GiveRightAnswersAtEverySize) {
  for (const int per_node : {5, 2}) {
    Simulation simulation(make_ref<Job>(1, 5, per_node));
    simulation.start();
    for (size_t index = 0; index < tabled_collectives; ++index)
      for (const size_t elements : {1, 700})
        for (const bool awkward : {false, true})
          expect_right(simulation,
                       {.collective = static_cast<Collective>(index),
                        .elements = elements,
                        .element_bytes = 4,
                        .root = 3,
                        .in_place = awkward,
                        .arithmetic = awkward ? Arithmetic::ordered : Arithmetic::commutative});
    simulation.finalize();
  }
}

TEST(Reproducible, ReductionsIgnorePlacementOverridesAndSize) {
  Settings settings = tiny_limits();
  settings.set("PLUMB_REPRODUCIBLE", "1").set("PLUMB_ALLREDUCE", "ring").set("PLUMB_SCAN", "chain");
  for (const int per_node : {1, 3, 7}) {
    Simulation simulation(make_ref<Job>(1, 7, per_node, 2), {}, settings);
    simulation.start();
    for (size_t index = 0; index < tabled_collectives; ++index) {
      const auto collective = static_cast<Collective>(index);
      if (!reductions.has(collective)) continue;
      for (const size_t elements : {1, 600})
        expect_right(simulation, {.collective = collective,
                                  .elements = elements,
                                  .element_bytes = 2,
                                  .root = 5,
                                  .arithmetic = Arithmetic::bracketed});
    }
    simulation.finalize();
  }
}

}  // namespace
}  // namespace plumb::test
