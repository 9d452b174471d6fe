#include <atomic>
#include <numeric>

#include "tests/api/local/trial.hpp"

namespace plumb::v1::test {
namespace {

constexpr Spacing all_spacings[] = {Spacing::whole, Spacing::strided, Spacing::indexed};

void try_each_form(Geometry& geometry, const Trial::Kind& kind) {
  Trial trial(geometry, kind);
  trial.refill();
  geometry.run(trial.call());
  EXPECT_TRUE(trial.is_right()) << "blocking";
  trial.refill();
  geometry.start(trial.call()).wait();
  EXPECT_TRUE(trial.is_right()) << "nonblocking";
  Request prepared = geometry.prepare(trial.call());
  for (int run = 0; run < 2; ++run) {
    trial.refill();
    prepared.start();
    prepared.wait();
    EXPECT_TRUE(trial.is_right()) << "persistent";
  }
}

TEST(Collectives, AreRightInEveryFormAndLayout) {
  for (const int ranks : {1, 2, 3})
    run_in_threads(ranks, [](Device& device) {
      for (const size_t count : {0, 1, 2, 1100})
        for (const Spacing spacing : all_spacings)
          for (const Trial::Kind& kind : Trial::kinds(count, spacing))
            try_each_form(device.world(), kind);
    });
}

TEST(Collectives, AreRightInSegments) {
  const auto rank_main = [](Device& device) {
    for (const Spacing spacing : {Spacing::whole, Spacing::strided})
      for (const Trial::Kind& kind : Trial::kinds(1500, spacing))
        try_each_form(device.world(), kind);
  };
  run_in_threads(2, rank_main, Settings().set("PLUMB_SEGMENT_BYTES", "4K"));
}

TEST(Collectives, AreRightWithEveryAlgorithmThatSaysItCanServe) {
  run_in_threads(4, [](Device& device) {
    Geometry& world = device.world();
    const AlgorithmTable table = world.algorithms();
    for (const Spacing spacing : {Spacing::whole, Spacing::strided})
      for (const Trial::Kind& kind : Trial::kinds(5, spacing)) {
        Trial trial(world, kind);
        for (const Form form : all_forms) {
          Query query = world.query(trial.call());
          query.is_blocking = form == Form::blocking;
          const std::vector<Algorithm> eligible = table.eligible(query);
          EXPECT_FALSE(eligible.empty());
          for (const Algorithm& algorithm : eligible) {
            trial.refill();
            perform(world, form, trial.call().with(algorithm.name));
            EXPECT_TRUE(trial.is_right()) << algorithm.name;
          }
        }
      }
  });
}

Task run_all_at_once(Device& device) {
  std::vector<std::unique_ptr<Trial>> trials;
  std::vector<Request> requests;
  for (const Spacing spacing : all_spacings)
    for (const Trial::Kind& kind : Trial::kinds(4, spacing)) {
      Trial& trial = *trials.emplace_back(std::make_unique<Trial>(device.world(), kind));
      trial.refill();
      requests.push_back(device.world().start(trial.call()));
    }
  for (size_t index = requests.size(); index-- > 0;) {
    co_await requests[index];
    EXPECT_TRUE(trials[index]->is_right());
  }
}

TEST(Collectives, MayAllBeUnderWayAtOnce) {
  run_simulated(7, 3, run_all_at_once);
  run_in_threads(3, [](Device& device) { device.run(run_all_at_once(device)); });
}

TEST(Collectives, NoRankLeavesABarrierBeforeAllHaveEntered) {
  std::atomic<int> entries = 0;
  run_in_threads(3, [&](Device& device) {
    for (int round = 1; round <= 30; ++round) {
      ++entries;
      perform(device.world(), all_forms[round % 3], Call::barrier());
      EXPECT_GE(entries, 3 * round);
    }
  });
}

TEST(Collectives, ARanksOwnBlockMayStayWhereItIs) {
  run_in_threads(3, [](Device& device) {
    Geometry& world = device.world();
    for (const Form form : all_forms) {
      std::vector<int> all(3, -1);
      int& mine = all[world.rank()] = 10 + world.rank();
      perform(world, form, Call::all_gather(Input::of(mine), all));
      EXPECT_EQ(all, (std::vector{10, 11, 12}));
      if (world.rank() == 1) all = {20, 21, 22};
      perform(world, form, Call::scatter(all, Output::of(mine), 1));
      EXPECT_EQ(mine, 20 + world.rank());
      perform(world, form, Call::gather(Input::of(mine), all, 2));
      if (world.rank() != 0) {
        EXPECT_EQ(all, (std::vector{20, 21, 22}));
      }
    }
  });
}

TEST(Collectives, ListsNeedLastOnlyUntilTheCallIsPrepared) {
  run_in_threads(2, [](Device& device) {
    const int mine = 5 + device.world().rank();
    std::vector<int> all(4);
    std::vector<Block> places{{3, 1}, {1, 1}};
    std::vector<Block> blocks{{1, 1}, {0, 1}};
    Request request = device.world().prepare(
        Call::all_gather(Input::of(mine), Output(all).indexed(places), blocks));
    places[0] = places[1] = blocks[0] = blocks[1] = {};
    request.start();
    request.wait();
    EXPECT_EQ(all, (std::vector{0, 5, 0, 6}));
  });
}

TEST(Collectives, OneColumnOfAMatrixReducesIntoAnother) {
  run_in_threads(2, [](Device& device) {
    std::vector<int> matrix{1, 0, 2, 0, 3, 0};
    const Block second[] = {{1, 1}, {3, 1}, {5, 1}};
    device.world().run(Call::all_reduce(Input(matrix).strided(3, 1, 2),
                                        Output(matrix).indexed(second), Combine::sum));
    EXPECT_EQ(matrix, (std::vector{1, 2, 2, 4, 3, 6}));
  });
}

template <class T>
T reduced(Geometry& geometry, T value, Reduction how, Form form = Form::blocking) {
  perform(geometry, form, Call::all_reduce(Input::of(value), Output::of(value), std::move(how)));
  return value;
}

template <class T>
void check_numbers(Geometry& three) {
  const auto mine = static_cast<T>(three.rank() == 1 ? -2 : three.rank() + 3);
  EXPECT_EQ(reduced(three, mine, Combine::sum), static_cast<T>(6));
  EXPECT_EQ(reduced(three, mine, Combine::product), static_cast<T>(-30));
  EXPECT_EQ(reduced(three, mine, Combine::minimum), static_cast<T>(std::is_signed_v<T> ? -2 : 3));
  EXPECT_EQ(reduced(three, mine, Combine::maximum), static_cast<T>(std::is_signed_v<T> ? 5 : -2));
}

template <class T>
void check_complex(Geometry& three) {
  const std::complex<T> mine(three.rank(), 1);
  EXPECT_EQ(reduced(three, mine, Combine::sum), std::complex<T>(3, 3));
  EXPECT_EQ(reduced(three, mine, Combine::product), std::complex<T>(-3, 1));
}

template <class T>
void check_located(Geometry& three) {
  const Located<T> mine{static_cast<T>(three.rank() == 0 ? -4 : 9), three.rank()};
  const Located<T> least = reduced(three, mine, Combine::minimum_location);
  const Located<T> most = reduced(three, mine, Combine::maximum_location);
  EXPECT_TRUE(least.value == -4 && least.location == 0 && most.value == 9 && most.location == 1);
}

TEST(Reductions, KnowTheTypesOfTheLanguage) {
  run_in_threads(3, [](Device& device) {
    Geometry& world = device.world();
    [&]<class... T>(T...) { (check_numbers<T>(world), ...); }(
        int8_t{}, uint8_t{}, int16_t{}, uint16_t{}, 0, 0U, 0L, 0UL, 0LL, 0.0F, 0.0, 0.0L);
    [&]<class... T>(T...) { (check_complex<T>(world), ...); }(0.0F, 0.0, 0.0L);
    [&]<class... T>(T...) { (check_located<T>(world), ...); }(int16_t{}, 0, 0L, 0.0F, 0.0, 0.0L);
    const int bits = 0b1001 | 2 << world.rank();
    EXPECT_EQ(reduced(world, bits, Combine::bitwise_and), 0b1001);
    EXPECT_EQ(reduced(world, bits, Combine::bitwise_or), 0b1111);
    EXPECT_EQ(reduced(world, bits, Combine::bitwise_xor), 0b1111);
    EXPECT_EQ(reduced(world, std::byte(bits), Combine::bitwise_or), std::byte{0b1111});
    EXPECT_FALSE(reduced(world, world.rank() != 0, Combine::logical_and));
    EXPECT_TRUE(reduced(world, world.rank() != 0, Combine::logical_or));
    EXPECT_FALSE(reduced(world, world.rank() != 0, Combine::logical_xor));
  });
}

TEST(Reductions, TakeElementsThatTheLanguageLacksByName) {
  run_in_threads(2, [](Device& device) {
    const auto reduce = [&](void* data, Element element, Combine how) {
      const Output one(data, 1, element);
      device.world().run(Call::all_reduce(one, one, how));
    };
    constexpr uint16_t half_one = 0x3c00;
    constexpr uint16_t half_two = 0x4000;
    uint16_t halves[] = {half_one, half_one};
    reduce(halves, Element::float16, Combine::sum);
    EXPECT_EQ(halves[0] - halves[1], half_two - half_one);
    reduce(halves, Element::complex_float16, Combine::sum);
    EXPECT_EQ(halves[1], half_two);
    alignas(16) uint64_t wide[] = {uint64_t{1} << 63, 0};
    reduce(wide, Element::int128, Combine::sum);
    EXPECT_EQ(wide[1] - wide[0], 1U);
    constexpr uint64_t quadruple_one = uint64_t{0x3fff} << 48;
    alignas(16) uint64_t quadruples[] = {0, quadruple_one, 0, quadruple_one};
    reduce(quadruples, Element::complex_float128, Combine::sum);
    reduce(quadruples, Element::float128, Combine::sum);
    EXPECT_EQ(std::pair(quadruples[1] >> 48, quadruples[3] >> 48), std::pair(0x4001UL, 0x4000UL));
    double doubles[] = {1.0 + device.world().rank(), 7.0 + device.world().rank()};
    float floats[] = {static_cast<float>(doubles[0]), static_cast<float>(doubles[1])};
    reduce(doubles, Element::float64_float64, Combine::maximum_location);
    reduce(floats, Element::float32_float32, Combine::minimum_location);
    EXPECT_EQ(std::pair(doubles[1], floats[1]), std::pair(8.0, 7.0F));
  });
}

// Decimal digits, which are joined in order. It has no default constructor.
struct Digits {
  explicit Digits(int digit) : value(digit), scale(10) {}
  int value;
  int scale;
};
Digits joined(Digits left, const Digits& right) {
  left.value = left.value * right.scale + right.value;
  left.scale *= right.scale;
  return left;
}

TEST(Reductions, OfTheCallersKeepRankOrderIfAsked) {
  run_in_threads(5, [](Device& device) {
    Geometry& world = device.world();
    const Reduction join = Reduction::of<Digits>(joined, Reduction::in_rank_order);
    const Digits mine(world.rank() + 1);
    const int prefixes[] = {1, 12, 123, 1234, 12345};
    for (const Form form : all_forms) {
      EXPECT_EQ(reduced(world, mine, join, form).value, 12345);
      std::vector<Digits> column(6, mine);
      const Output ends = Output(column).strided(2, 1, 5);
      perform(world, form, Call::scan(ends, ends, join));
      EXPECT_EQ(column[5].value, prefixes[world.rank()]);
      EXPECT_EQ(column[4].value, mine.value);
    }
  });
}

TEST(Reductions, OfTheCallersOutliveTheCallThatStartedThem) {
  run_in_threads(3, [](Device& device) {
    int value = 6 * (device.world().rank() + 2);
    const auto floor = std::make_shared<int>(1);
    Request request = device.world().start(Call::all_reduce(
        Input::of(value), Output::of(value),
        Reduction::of<int>([floor](int a, int b) { return std::max(*floor, std::gcd(a, b)); })));
    request.wait();
    EXPECT_EQ(value, 6);
    EXPECT_EQ(floor.use_count(), 1);
  });
}

}  // namespace
}  // namespace plumb::v1::test
