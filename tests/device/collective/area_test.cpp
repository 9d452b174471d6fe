#include "device/core/error.hpp"
#include "device/geometry/creation.hpp"
#include "tests/device/collective/support.hpp"

namespace plumb::test {
namespace {

constexpr NetworkModel with_areas{.jitter = 3000, .node_areas = true};

int64_t areas_of(SimulatedRank& rank) { return rank.ledger().live(Resource::node_area); }

Task rehearse_blocking(Geometry& geometry, Trial trial) {
  Operation operation(geometry, Operation::blocking);
  co_await rehearse(Team(operation), trial);
}

Task allreduces(Geometry& geometry, int count, size_t elements = 1) {
  for (; count > 0; --count)
    co_await rehearse_blocking(geometry, {Collective::allreduce, elements});
}

TEST(Areas, AreEarnedOnlyByAGeometryThatDoesBlockingCollectives) {
  Simulation simulation(make_ref<Job>(1, 9, 9), with_areas);
  simulation.start();
  simulation.finalize([](SimulatedRank& rank) -> Task {
    for (int call = 0; call < 10; ++call)
      co_await rehearse_on_world(rank, {Collective::allreduce}, {});
    co_await allreduces(rank.world(), 3);
    EXPECT_EQ(areas_of(rank), 0);
    co_await allreduces(rank.world(), 1);
    EXPECT_EQ(areas_of(rank), 1);

    const uint64_t messages = rank.device().messenger().messages_sent();
    OwnedGeometry child;
    co_await duplicate(rank.world(), child);
    co_await allreduces(rank.world(), 200);
    EXPECT_EQ(rank.device().messenger().messages_sent(), messages);
    EXPECT_EQ(areas_of(rank), 1);
  });
}

Task destroy_and_wait(SimulatedRank& rank, OwnedGeometry geometry, int64_t areas_left) {
  struct Ending {
    SimulatedRank& rank;
    int64_t areas_at_callback = -1;
  } ending{rank};
  destroy(std::move(geometry), {[](void* cookie) {
                                  auto& own = *static_cast<Ending*>(cookie);
                                  own.areas_at_callback = areas_of(own.rank);
                                },
                                &ending});
  co_await rank.pause(1e6);
  EXPECT_EQ(ending.areas_at_callback, areas_left);
}

TEST(Areas, PastTheBudgetAllGoOnWithMessagesUntilOneIsGivenBack) {
  // Room for one of the smallest size.
  Simulation simulation(make_ref<Job>(1, 9, 9), with_areas,
                        Settings().set("PLUMB_AREA_BYTES", "16K"));
  simulation.start();
  simulation.finalize([](SimulatedRank& rank) -> Task {
    OwnedGeometry first;
    OwnedGeometry second;
    co_await duplicate(rank.world(), first);
    co_await duplicate(rank.world(), second);
    co_await allreduces(*first, 10);
    co_await allreduces(*first, 3, 1000);
    co_await allreduces(*second, 10);
    EXPECT_EQ(areas_of(rank), 1);
    co_await destroy_and_wait(rank, std::move(first), 0);
    co_await allreduces(*second, 10);
    EXPECT_EQ(areas_of(rank), 1);
  });
}

// Rooted calls let a member run ahead, and the pauses make each the slowest in turn.
Task mix_of_calls(SimulatedRank& rank, uint32_t seed) {
  std::mt19937 shared(seed);
  std::mt19937 own(seed * 100 + rank.rank());
  for (int call = 0; call < 250; ++call) {
    const bool is_rooted_run = call % 125 < 80;
    Trial trial{
        .collective = static_cast<Collective>(is_rooted_run ? 1 + shared() % 2
                                                            : shared() % tabled_collectives),
        .elements = shared() % (is_rooted_run && call < 125 ? 40 : 1 << shared() % 11),
        .root = is_rooted_run && seed % 2 ? 1 : static_cast<int>(shared() % rank.world().size()),
        .seed = static_cast<uint32_t>(call)};
    if (!vector_collectives.has(trial.collective)) trial.elements /= 8;
    if (own() % 60 == 0) co_await rank.pause(1e6);
    co_await rehearse_blocking(rank.world(), trial);
  }
}

TEST(Areas, StayRightWhenMembersRunFarAhead) {
  for (uint32_t seed = 0; seed < 4; ++seed) {
    Simulation simulation(make_ref<Job>(1, 10, seed < 2 ? 10 : 4, 3), with_areas, tiny_limits());
    simulation.start();
    simulation.run([&](SimulatedRank& rank) { return mix_of_calls(rank, seed); });
    EXPECT_GE(areas_of(simulation.rank(0)), 2);
    simulation.finalize();
  }
}

// The op is not associative, so any change of brackets shows.
Task expect_one_result(SimulatedRank& rank, Trial trial, Choice choice) {
  std::vector<std::byte> first;
  for (int call = 0; call < 5; ++call) {
    const Rehearsal rehearsal(trial, rank.rank(), rank.world().size());
    Operation operation(rank.world(), Operation::blocking);
    co_await run_collective(Team(operation), rehearsal.call(), choice);
    const Buffer& out = rehearsal.call().out;
    const std::vector result(out.data(), out.data() + out.bytes());
    if (call == 0) first = result;
    EXPECT_TRUE(result == first) << trial.describe() << ", call " << call;
  }
  EXPECT_GT(areas_of(rank), 0);
}

TEST(Areas, GiveTheSameBitsAsTheCallsBeforeThem) {
  using namespace algorithms;
  const std::vector<int> domains{2, 0, 1, 1, 0, 2, 2, 0, 0, 0, 0};
  const auto check = [&](std::vector<int> nodes, Collective collective,
                         const Algorithm& algorithm) {
    for (const size_t bytes : {20, 100000}) {
      Simulation simulation(make_ref<Job>(1, nodes, domains), with_areas);
      simulation.start();
      const Trial trial{.collective = collective,
                        .elements = reduce_scatters.has(collective) ? bytes / 6 : bytes,
                        .root = 4,
                        .arithmetic = Arithmetic::bracketed};
      simulation.finalize(
          [&](SimulatedRank& rank) { return expect_one_result(rank, trial, {&algorithm}); });
    }
  };
  for (const Algorithm* algorithm : {&reduction_area, &reduction_area_shares})
    for (const Collective collective :
         {Collective::allreduce, Collective::reduce, Collective::reduce_scatter})
      check(std::vector(11, 0), collective, *algorithm);
  check({0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}, Collective::allreduce, allreduce_two_level);
}

Task call_with_one_odd_size(SimulatedRank& rank, Collective collective, size_t bytes, bool fails) {
  std::vector<char> in(bytes);
  std::vector<char> out(bytes);
  const Trial trial;
  const Reduction reduction = trial.reduction();
  const Call call{collective,
                  false,
                  0,
                  bytes,
                  Buffer(in.data(), bytes),
                  Buffer(out.data(), bytes),
                  collective == Collective::bcast ? nullptr : &reduction};
  Operation operation(rank.world(), Operation::blocking);
  co_await run_collective(Team(operation), call);
  if (fails)
    EXPECT_THROW(operation.check(), Error);
  else
    EXPECT_NO_THROW(operation.check());
}

TEST(Areas, ReportSizesThatDifferAndStayUsable) {
  Simulation simulation(make_ref<Job>(1, 9, 9), with_areas,
                        Settings().set("PLUMB_AREA_AFTER", "0"));
  simulation.start();
  simulation.finalize([](SimulatedRank& rank) -> Task {
    const bool is_odd = rank.rank() == 5;
    co_await call_with_one_odd_size(rank, Collective::allreduce, is_odd ? 16 : 8, true);
    co_await call_with_one_odd_size(rank, Collective::bcast, is_odd ? 8 : 100000, is_odd);
    co_await call_with_one_odd_size(rank, Collective::bcast, is_odd ? 100000 : 8, false);
    co_await allreduces(rank.world(), 100);
  });
}

}  // namespace
}  // namespace plumb::test
