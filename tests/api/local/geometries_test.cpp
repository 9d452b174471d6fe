#include <set>

#include "tests/api/support.hpp"

namespace plumb::v1::test {
namespace {

// As the geometry says, and as a collective on it shows. Empty for none.
std::vector<int> job_ranks_of(std::optional<Geometry> geometry, int own_job_rank) {
  if (!geometry) return {};
  std::vector<int> ranks(geometry->size());
  geometry->run(Call::all_gather(Input::of(own_job_rank), ranks));
  for (int rank = 0; rank < geometry->size(); ++rank)
    EXPECT_EQ(geometry->member(rank).job_rank, ranks[rank]);
  EXPECT_EQ(ranks[geometry->rank()], own_job_rank);
  return ranks;
}

TEST(Geometries, EachConstructorGivesTheSameRanksInBothForms) {
  run_in_threads(4, [](Device& device) {
    Geometry& world = device.world();
    const int me = world.rank();
    const auto expect = [&](std::vector<int> ranks, std::optional<Geometry> now, Creation later) {
      if (std::ranges::count(ranks, me) == 0) ranks.clear();
      EXPECT_EQ(job_ranks_of(std::move(now), me), ranks);
      EXPECT_EQ(job_ranks_of(later.take(), me), ranks);
    };
    const auto expect_created = [&](const std::vector<int>& ranks, const Ranks& given) {
      expect(ranks, world.create(given), world.start_create(given));
    };
    expect({0, 1, 2, 3}, world.duplicate(), world.start_duplicate());
    const int colour = me == 1 ? -1 : 5;
    expect({3, 2, 0}, world.split(colour, -me), world.start_split(colour, -me));
    expect({me % 2, me % 2 + 2}, world.split(me % 2, 0), world.start_split(me % 2, 0));
    expect({3, 2, 1, 0}, world.split_by(Level::node, -me), world.start_split_by(Level::node, -me));
    expect_created({2, 0, 3}, {2, 0, 3});
    expect_created({1, 2}, Ranks::range(1, 2));
    expect_created({3, 1}, Ranks::range(3, 2, -2));
    expect_created({me / 2 * 2, me / 2 * 2 + 1}, Ranks::range(me / 2 * 2, 2));
    expect_created({}, Ranks::range(0, 0));
    expect_created({}, std::vector<int>());
    Geometry reversed = world.split(0, -me).value();
    expect({3, 1}, reversed.create({0, 2}), reversed.start_create({0, 2}));
  });
}

TEST(Geometries, CreationsMayOutliveTheirParentAndItsLease) {
  run_in_threads(3, [](Device& device) {
    Geometry parent = device.world().duplicate();
    const int me = parent.rank();
    std::vector<Creation> creations;
    creations.reserve(90);
    for (int index = 0; index < 90; ++index)
      creations.push_back(index % 3 == 0   ? parent.start_duplicate()
                          : index % 3 == 1 ? parent.start_split(0, 0)
                                           : parent.start_create({0, 1, 2}));
    parent.destroy();
    std::set<std::pair<uint32_t, uint64_t>> ids;
    for (; !creations.empty(); creations.pop_back()) {
      std::optional<Geometry> child = creations.back().take();
      ids.emplace(child.value().context().issuer, child->context().serial);
      EXPECT_EQ(job_ranks_of(std::move(child), me), (std::vector{0, 1, 2}));
    }
    EXPECT_EQ(ids.size(), 90U);
  });
}

TEST(Geometries, ACreationsCallbackIsGivenTheChild) {
  run_in_threads(2, [](Device& device) {
    int size = -1;
    device.world().start_create({1}).then(
        [&](const Status&, std::optional<Geometry> child) { size = child ? child->size() : 0; });
    const int expected = device.world().rank();
    device.finalize();
    EXPECT_EQ(size, expected);
  });
}

TEST(Geometries, MembersAgreeOnAContextIdThatIsNeverUsedAgain) {
  run_in_threads(2, [](Device& device) {
    std::vector<ContextId> seen{device.world().context(), device.self().context()};
    for (int index = 0; index < 100; ++index) {
      const ContextId mine = device.world().duplicate().context();
      ContextId roots = mine;
      device.world().run(Call::broadcast(Output::of(roots), 0));
      EXPECT_EQ(mine, roots);
      EXPECT_EQ(std::ranges::count(seen, mine), 0);
      seen.push_back(mine);
    }
  });
}

TEST(Geometries, ShareTheTablesThatTheyCan) {
  run_in_threads(4, [](Device& device) {
    Geometry& world = device.world();
    const Ledger before = device.ledger();
    const Geometry copy = world.duplicate();
    EXPECT_TRUE(copy.shares_connection_table(world) && copy.shares_algorithm_table(world));
    Ledger expected = before;
    ++expected.geometries;
    ++expected.context_ids;
    EXPECT_EQ(device.ledger(), expected);

    const Geometry row = world.split(world.rank() / 2, 0).value();
    const Geometry column = world.split(world.rank() % 2, 0).value();
    EXPECT_FALSE(row.shares_connection_table(column));
    EXPECT_TRUE(row.shares_algorithm_table(column));
    EXPECT_FALSE(row.shares_algorithm_table(world));
    EXPECT_EQ(device.ledger().connection_tables, before.connection_tables + 2);
    EXPECT_EQ(device.ledger().algorithm_tables, before.algorithm_tables + 1);
  });
}

TEST(Geometries, TellHowEachMemberIsReached) {
  run_in_threads(2, [](Device& device) {
    const int me = device.world().rank();
    EXPECT_EQ(device.world().member(me).transport, "loopback");
    EXPECT_EQ(device.world().member(1 - me).transport, "shm");
    EXPECT_EQ(device.self().member(0).job_rank, me);
  });
  run_simulated(32, 4, [](Device& device) -> Task {
    Geometry& world = device.world();
    const int peer = (world.rank() + 11) % 32;
    const int other = (world.rank() + 21) % 32;
    EXPECT_EQ(world.member(peer).node, peer / 4);
    EXPECT_EQ(world.member(peer).transport, "sim");
    EXPECT_FALSE(world.member(peer).is_connected);
    co_await world.start(Call::barrier());
    co_await world.start(Transfer::exchange({}, peer, 0, {}, other, 0));
    EXPECT_TRUE(world.member(peer).is_connected);
    const std::optional<Geometry> node = co_await world.start_split_by(Level::node);
    EXPECT_EQ(node.value().size(), 4);
    EXPECT_EQ(node->member(0).job_rank, world.rank() / 4 * 4);
  });
}

TEST(Geometries, EndOnlyAfterTheirOperations) {
  run_in_threads(2, [](Device& device) {
    const Ledger before = device.ledger();
    Geometry geometry = device.world().duplicate();
    int value = 1;
    Request prepared =
        geometry.prepare(Call::all_reduce(Input::of(value), Output::of(value), Combine::sum));
    Request destruction = geometry.start_destroy();
    prepared.start();
    prepared.wait();
    EXPECT_EQ(value, 2);
    EXPECT_FALSE(destruction.test());
    EXPECT_EQ(device.ledger().requests, 2);
    prepared = {};
    destruction.wait();
    EXPECT_EQ(device.ledger(), before);
  });
}

TEST(Geometries, GiveBackTheirNodeAreaBeforeTheCallback) {
  run_in_threads(4, [](Device& device) {
    const Ledger before = device.ledger();
    Geometry geometry = device.world().duplicate();
    for (int call = 0; call < 40; ++call) geometry.run(Call::barrier().with("area"));
    EXPECT_EQ(device.ledger().node_areas, before.node_areas + 1);
    std::optional<Ledger> seen;
    geometry.destroy([&] { seen = device.ledger(); });
    while (!seen) device.progress();
    EXPECT_EQ(seen, before);
  });
}

TEST(Geometries, DoNotPileUpInALoopThatNeverWaits) {
  run_in_threads(1, [](Device& device) {
    for (int index = 0; index < 1000; ++index) device.world().duplicate().destroy([] {});
    EXPECT_LT(device.ledger().geometries + device.ledger().requests, 10);
    for (int index = 0; index < 1000; ++index) device.world().start_duplicate().take();
    EXPECT_LT(device.ledger().geometries + device.ledger().requests, 10);
  });
}

}  // namespace
}  // namespace plumb::v1::test
