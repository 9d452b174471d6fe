#include <barrier>
#include <thread>

#include "tests/api/support.hpp"

namespace plumb::v1::test {
namespace {

// Another runtime's job: three threads, with an allgather of their own.
class ForeignJob {
 public:
  static constexpr int size = 3;

  void run(const std::function<void(Bootstrap)>& rank_main) {
    std::jthread threads[size];
    for (int rank = 0; rank < size; ++rank)
      threads[rank] = std::jthread(
          rank_main, Bootstrap{rank, size,
                               [this, rank](auto mine, auto all) { all_gather(rank, mine, all); }});
  }

 private:
  void all_gather(int rank, std::span<const std::byte> mine, std::span<std::byte> all) {
    offers_[rank] = mine;
    barrier_.arrive_and_wait();
    for (int other = 0; other < size; ++other)
      std::ranges::copy(offers_[other], all.data() + other * mine.size());
    barrier_.arrive_and_wait();
  }

  std::barrier<> barrier_{size};
  std::span<const std::byte> offers_[size];
};

TEST(StartUp, TakesTheCallersAllgatherAsOftenAsItLikes) {
  ForeignJob().run([](const Bootstrap& bootstrap) {
    Device first(bootstrap);
    Device second(bootstrap);
    EXPECT_NE(first.world().context(), second.world().context());
    for (Device* device : {&first, &second}) {
      EXPECT_EQ(device->world().rank(), bootstrap.rank);
      int64_t sum[] = {bootstrap.rank + 1};
      device->world().all_reduce(sum, Combine::sum);
      EXPECT_EQ(sum[0], 6);
      device->finalize();
      EXPECT_EQ(device->ledger(), Ledger());
    }
  });
}

TEST(StartUp, NamesTheSettingInWhichRanksDiffer) {
  ForeignJob().run([](const Bootstrap& bootstrap) {
    const Settings settings = Settings().set("PLUMB_LEASE", bootstrap.rank == 0 ? "128" : "256");
    EXPECT_ERROR(setting, "the ranks differ in PLUMB_LEASE", Device device(bootstrap, settings));
  });
}

TEST(Misuse, ABootstrapThatFailsCanBeTriedAgain) {
  ForeignJob().run([](const Bootstrap& good) {
    for (int good_calls = 0;; ++good_calls) {
      int calls = 0;
      Bootstrap bad = good;
      bad.all_gather = [&](auto mine, auto all) {
        if (calls++ == good_calls) throw std::runtime_error("the store is down");
        good.all_gather(mine, all);
      };
      const testing::AssertionResult failed =
          fails_with(Error::Kind::callback, "allgather threw: the store is down",
                     [&] { Device(bad).finalize(); });
      EXPECT_GT(calls, 0);
      if (calls <= good_calls) return;
      EXPECT_TRUE(failed);
    }
  });
}

TEST(Misuse, ABootstrapThatMakesNoSenseIsRefused) {
  const auto idle = [](auto, auto) {};
  EXPECT_REFUSED("rank 2 is not in a job of 2", Device device(Bootstrap{2, 2, idle}));
  EXPECT_REFUSED("has no allgather", Device device(Bootstrap{0, 1, nullptr}));
  EXPECT_REFUSED("the allgather", Device device(Bootstrap{0, 2, idle}));
  EXPECT_REFUSED("the allgather", Device device(Bootstrap{0, 1, idle}));
  EXPECT_REFUSED("not 0", run_in_threads(0, [](Device&) {}));
  EXPECT_REFUSED("is empty", run_in_threads(1, nullptr));
  EXPECT_REFUSED("is empty", run_simulated(1, 1, nullptr));
}

TEST(StartUp, SettingsInCodeAreCheckedAndTakeEffect) {
  EXPECT_ERROR(setting, "PLUMB_LEESE", Settings().set("PLUMB_LEESE", "1"));
  EXPECT_ERROR(setting, "PLUMB_EAGER_LIMIT", Settings().set("PLUMB_EAGER_LIMIT", "much"));
  const auto rank_main = [](Device& device) {
    std::vector<Geometry> held;
    EXPECT_ERROR(exhausted, "PLUMB_MAX_COMMUNICATORS",
                 while (held.size() < 30) held.push_back(device.world().duplicate()));
    held.clear();
    device.world().duplicate().barrier();
  };
  run_in_threads(2, rank_main, Settings().set("PLUMB_MAX_COMMUNICATORS", "20"));
}

TEST(StartUp, WithNoLauncherAProcessIsAJobOfOneAgainAndAgain) {
  for (int time = 0; time < 2; ++time) {
    Device device(Settings().set("PLUMB_LEASE", "128"));
    EXPECT_EQ(device.world().size(), 1);
    EXPECT_ERROR(setting, "running already, with PLUMB_LEASE=128",
                 Device other(Settings().set("PLUMB_LEASE", "256")));
    Device sharing;
    EXPECT_EQ(sharing.ledger(), device.ledger());
    EXPECT_NE(sharing.world().context(), device.world().context());
    device.finalize();
    sharing.world().barrier();
    sharing.finalize();
    EXPECT_EQ(sharing.ledger(), Ledger());
  }
}

TEST(Misuse, ARankThatThrowsEndsTheOtherThreadsWaits) {
  const auto rank_main = [](Device& device) {
    Geometry geometry = device.world().duplicate();
    std::vector<int> values(100000);
    Request pending = geometry.start(Call::all_reduce(values, values, Combine::sum));
    if (geometry.rank() == 1) throw std::out_of_range("rank 1's own");
    pending.wait();
    geometry.barrier();
    ADD_FAILURE() << "the barrier ended without rank 1";
  };
  EXPECT_THROW(run_in_threads(3, rank_main), std::out_of_range);
}

TEST(Misuse, ASimulatedRankMayNeitherBlockNorWaitForEver) {
  EXPECT_REFUSED("a simulated rank cannot block", run_simulated(2, 1, [](Device& device) -> Task {
                   device.world().barrier();
                   co_return;
                 }));
  EXPECT_REFUSED("deadlock", run_simulated(3, 1, [](Device& device) -> Task {
                   std::optional<Geometry> copy = co_await device.world().start_duplicate();
                   if (copy.value().rank() != 1) co_await copy->start(Call::barrier());
                 }));
  EXPECT_REFUSED("a simulated rank cannot poll", run_simulated(2, 1, [](Device& device) -> Task {
                   Request request = device.world().start(Call::barrier());
                   while (!request.test()) continue;
                   co_return;
                 }));
}

}  // namespace
}  // namespace plumb::v1::test
