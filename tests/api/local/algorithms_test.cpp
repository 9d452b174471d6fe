#include "tests/api/support.hpp"

namespace plumb::v1::test {
namespace {

constexpr Shape two_nodes{.ranks = 6, .nodes = 2, .least_per_node = 3, .most_per_node = 3};

TEST(Algorithms, EachIsDescribedAndIsEligibleUnlessItHasAnObstacle) {
  const AlgorithmTable table(two_nodes);
  for (size_t index = 0; index < collective_count; ++index) {
    const auto collective = static_cast<Collective>(index);
    EXPECT_EQ(collective_named(name_of(collective)), collective);
    const Query query{.collective = collective, .bytes = 1 << 20, .is_commutative = false};
    const std::vector<Algorithm> eligible = table.eligible(query);
    std::vector<Algorithm> all = table.always_works(collective);
    EXPECT_FALSE(all.empty());
    for (const Algorithm& sure : all) EXPECT_EQ(table.obstacle(sure.name, query), "");
    std::ranges::copy(table.must_query(collective), std::back_inserter(all));
    for (const Algorithm& one : all) {
      EXPECT_FALSE(one.time.empty() || one.scratch.empty()) << one.name;
      EXPECT_EQ(std::ranges::count(eligible, one.name, &Algorithm::name),
                table.obstacle(one.name, query).empty());
    }
    EXPECT_EQ(table.obstacle(table.choice(query).algorithm, query), "");
  }
}

TEST(Algorithms, AChoiceSaysWhyAndWhatWasPassedOver) {
  const AlgorithmTable table(two_nodes,
                             Settings().set("PLUMB_ALLREDUCE", "ring@1K..,reduce_bcast:2"));
  Query query{.collective = Collective::allreduce, .bytes = 4096};
  EXPECT_EQ(table.obstacle("flat", query), "needs one node");
  EXPECT_EQ(table.rules(Collective::allreduce).at(0).bytes, Range{1024});
  EXPECT_EQ(table.choice(query).algorithm, "ring");
  EXPECT_EQ(table.choice(query).reason, "the override rule for 1K.. bytes");
  query.is_commutative = false;
  EXPECT_EQ(table.choice(query).algorithm, "reduce_bcast:2");
  EXPECT_EQ(table.choice(query).passed_over,
            std::vector<std::string>{"ring (override) needs a commutative op"});
}

TEST(Algorithms, AQueryHoldsWhatTheChoiceDependsOn) {
  run_in_threads(2, [](Device& device) {
    std::vector<double> values(10);
    const Reduction first =
        Reduction::of<double>([](double left, double) { return left; }, Reduction::in_rank_order);
    const Query query = device.world().query(Call::scan(values, values, first));
    EXPECT_EQ(std::tuple(query.collective, query.bytes, query.is_in_place, query.is_commutative),
              std::tuple(Collective::scan, 80U, true, false));
    EXPECT_EQ(device.world().query(Call::all_gather({values.data(), 3}, values)).bytes, 48U);
    EXPECT_EQ(device.world().algorithms().shape().ranks, 2);
  });
}

// A chain takes a step for each rank, and a tree far fewer, so the model's time tells which ran.
Task time_broadcast(Device& device, Geometry& geometry, std::string_view named, double& seconds) {
  int value = 0;
  co_await geometry.start(Call::barrier());
  const double start = device.time();
  co_await geometry.start(Call::broadcast(Output::of(value), 0).with(named));
  seconds = device.time() - start;
  co_await geometry.start(
      Call::all_reduce(Input::of(seconds), Output::of(seconds), Combine::maximum));
}

Task compare_choices(Device& device) {
  Geometry& world = device.world();
  double usual = 0;
  double seconds = 0;
  co_await time_broadcast(device, world, "", usual);
  co_await time_broadcast(device, world, "chain", seconds);
  EXPECT_GT(seconds, 3 * usual);

  std::optional<Geometry> earlier = co_await world.start_duplicate();
  world.pin(Collective::bcast, "chain");
  std::optional<Geometry> later = co_await world.start_duplicate();
  co_await time_broadcast(device, earlier.value(), "", seconds);
  EXPECT_LT(seconds, 2 * usual);
  co_await time_broadcast(device, later.value(), "", seconds);
  EXPECT_GT(seconds, 3 * usual);
  co_await time_broadcast(device, world, "knomial:4", seconds);
  EXPECT_LT(seconds, 2 * usual);
  for (const char* rules : {"chain@1K..", ""}) {
    world.pin(Collective::bcast, rules);
    co_await time_broadcast(device, world, "", seconds);
    EXPECT_LT(seconds, 2 * usual);
  }
}

TEST(Algorithms, TheOneThatIsNamedOrPinnedRuns) { run_simulated(64, 1, compare_choices); }

TEST(Algorithms, APinServesBlockingCallsAndShowsInTheTable) {
  run_in_threads(2, [](Device& device) {
    Geometry& world = device.world();
    world.pin(Collective::allreduce, "area");
    Query query{.collective = Collective::allreduce, .bytes = 8};
    EXPECT_EQ(world.algorithms().choice(query).algorithm, "area");
    query.is_blocking = false;
    EXPECT_EQ(world.algorithms().choice(query).passed_over.at(0),
              "area (hint) needs a blocking call");
    for (int call = 0; call < 90; ++call) {
      int value = 1;
      perform(world, all_forms[call % 3],
              Call::all_reduce(Input::of(value), Output::of(value), Combine::sum));
      EXPECT_EQ(value, 2);
    }
    EXPECT_EQ(device.ledger().node_areas, 1);
  });
}

}  // namespace
}  // namespace plumb::v1::test
