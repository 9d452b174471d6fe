#include <algorithm>

#include "device/core/error.hpp"
#include "tests/support/simulated.hpp"

namespace plumb::test {
namespace {

struct Tally {
  int calls = 0;
  bool inside_destroy = false;
  bool operation_over = true;
};

void count_call(void* cookie) {
  auto& tally = *static_cast<Tally*>(cookie);
  ++tally.calls;
  EXPECT_FALSE(tally.inside_destroy);
  EXPECT_TRUE(tally.operation_over);
}

void destroy_counted(OwnedGeometry geometry, Tally& tally) {
  tally.inside_destroy = true;
  destroy(std::move(geometry), {count_call, &tally});
  tally.inside_destroy = false;
}

Task barrier_then_note(Geometry& geometry, Tally& tally) {
  Operation operation(geometry, Operation::nonblocking);
  tally.operation_over = false;
  co_await barrier(Team(operation));
  tally.operation_over = true;
}

constexpr int children_each = 6;

// Each rank frees in an order of its own, with a barrier in flight on every child.
Task free_under_barriers(SimulatedRank& rank, uint64_t seed, Tally* tallies) {
  std::vector<OwnedGeometry> children(children_each);
  for (OwnedGeometry& child : children) co_await duplicate(rank.world(), child);
  std::vector<Task> barriers;
  std::vector<Signal> finished(children_each);
  std::vector<int> order;
  for (int index = 0; index < children_each; ++index) {
    barriers.push_back(barrier_then_note(*children[index], tallies[index]));
    barriers.back().start(finished[index], rank.device().scheduler());
    order.push_back(index);
  }
  std::mt19937_64 random(seed * 100 + rank.rank());
  std::shuffle(order.begin(), order.end(), random);
  for (const int index : order) {
    destroy_counted(std::move(children[index]), tallies[index]);
    if (random() % 2) co_await rank.pause(static_cast<double>(random() % 4000));
  }
  for (Signal& signal : finished) co_await signal;
}

Task free_at_once(SimulatedRank& rank, Tally& tally) {
  OwnedGeometry child;
  co_await split(rank.world(), rank.rank() % 2, 0, Operation::nonblocking, child);
  destroy_counted(std::move(child), tally);
}

Task create_and_free(SimulatedRank& rank, int cycles, int64_t& most_live) {
  for (int cycle = 0; cycle < cycles; ++cycle) {
    OwnedGeometry child;
    co_await duplicate(rank.self(), child);
    most_live = std::max(most_live, rank.ledger().live(Resource::geometry));
  }
}

TEST(Destroy, EachCallbackRunsOnceAfterItsOperationsInAnyOrderOfFreeing) {
  for (uint64_t seed = 1; seed <= 200; ++seed) {
    const int ranks = 1 + static_cast<int>(seed % 7);
    Settings settings;
    settings.set("PLUMB_DESTROY_DELAY", std::to_string(seed % 4));
    settings.set("PLUMB_LEASE", std::to_string(1 + seed % 9));
    std::vector<Tally> tallies(ranks * children_each);
    ShakenJob job(ranks, seed, settings);
    job.finalize([&](SimulatedRank& rank) {
      return free_under_barriers(rank, seed, &tallies[rank.rank() * children_each]);
    });
    for (const Tally& tally : tallies) ASSERT_EQ(tally.calls, 1) << "seed " << seed;
  }
}

TEST(Destroy, FinalizeStraightAfterFreeRunsTheCallback) {
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    std::vector<Tally> tallies(5);
    ShakenJob job(5, seed, Settings().set("PLUMB_DESTROY_DELAY", seed % 2 ? "500" : "0"));
    job.finalize([&](SimulatedRank& rank) { return free_at_once(rank, tallies[rank.rank()]); });
    for (const Tally& tally : tallies) ASSERT_EQ(tally.calls, 1) << "seed " << seed;
  }
}

TEST(Destroy, ALoopThatNeverWaitsStaysFlat) {
  ShakenJob job(1, 1);
  int64_t most_live = 0;
  job.finalize([&](SimulatedRank& rank) { return create_and_free(rank, 20000, most_live); });
  EXPECT_EQ(most_live, 3);
}

TEST(Destroy, TheLedgerNamesAGeometryThatWasNeverFreed) {
  ShakenJob job(1, 1);
  OwnedGeometry leaked;
  try {
    job.finalize([&](SimulatedRank& rank) { return duplicate(rank.world(), leaked); });
    ADD_FAILURE() << "the leak went unnoticed";
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find("1 geometry, 1 context"), std::string::npos);
  }
}

TEST(Duplicate, WithinTheLeaseSendsNoMessageAndMakesNoTable) {
  ShakenJob job(8, 1);
  std::vector<OwnedGeometry> children(8);
  const uint64_t packets = job.network().packets();
  const Ledger before = job.rank(3).ledger();
  job.run([&](SimulatedRank& rank) { return duplicate(rank.world(), children[rank.rank()]); });
  EXPECT_EQ(job.network().packets(), packets);
  for (const Resource table : {Resource::connection_table, Resource::algorithm_table})
    EXPECT_EQ(job.rank(3).ledger().live(table), before.live(table));
  children.clear();
  job.finalize();
}

TEST(Duplicate, PastTheLimitSaysHowManyAreLiveAndWorksAgainAfterAFree) {
  ShakenJob job(1, 1, Settings().set("PLUMB_MAX_COMMUNICATORS", "3"));
  OwnedGeometry first;
  OwnedGeometry second;
  const auto make = [&](OwnedGeometry& child) {
    job.run([&](SimulatedRank& rank) { return duplicate(rank.world(), child); });
  };
  make(first);
  EXPECT_THROW(make(second), Error);
  first.reset();
  make(second);
  EXPECT_NE(second, nullptr);
  second.reset();
  job.finalize();
}

}  // namespace
}  // namespace plumb::test
