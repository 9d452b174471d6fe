#include <numeric>
#include <thread>

#include "tests/api/support.hpp"

namespace plumb::v1::test {
namespace {

std::vector<int> counting_from(int first, size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

constexpr size_t ints_in_a_mebibyte = (1 << 20) / sizeof(int);

TEST(Transfers, CarryEverySizeInEveryForm) {
  run_in_threads(2, [](Device& device) {
    Geometry& world = device.world();
    for (const Form form : all_forms)
      for (const size_t count : {0, 1, 700, 70000}) {
        const std::vector<int> sent = counting_from(static_cast<int>(count), count);
        if (world.rank() == 0) {
          EXPECT_EQ(perform(world, form, Transfer::send(sent, 1, 9)).source, -1);
          continue;
        }
        std::vector<int> got(count + 1, -1);
        const Status status = perform(world, form, Transfer::receive(got, 0, 9));
        EXPECT_EQ(std::tuple(status.source, status.tag, status.bytes), std::tuple(0, 9, 4 * count));
        EXPECT_EQ(got.back(), -1);
        got.pop_back();
        EXPECT_EQ(got, sent);
      }
  });
}

TEST(Transfers, ExchangeAMebibyteBothWaysAndWithOneself) {
  for (const int ranks : {1, 2})
    run_in_threads(ranks, [&](Device& device) {
      const int peer = ranks - 1 - device.world().rank();
      const std::vector<int> mine = counting_from(device.world().rank(), ints_in_a_mebibyte);
      for (const Form form : all_forms) {
        std::vector<int> theirs(mine.size());
        const Transfer swap = Transfer::exchange(mine, peer, 1, theirs, peer, 1);
        EXPECT_EQ(perform(device.world(), form, swap).bytes, 1U << 20);
        EXPECT_EQ(theirs, counting_from(peer, mine.size()));
      }
    });
}

TEST(Transfers, MayHaveDifferentLayoutsAtTheirEnds) {
  run_in_threads(2, [](Device& device) {
    const int peer = 1 - device.world().rank();
    const std::vector<int> mine = counting_from(1, 8);
    const Block places[] = {{4, 2}, {9, 0}, {0, 1}, {2, 1}};
    for (const Form form : all_forms) {
      std::vector<int> got(6);
      perform(device.world(), form,
              Transfer::exchange(Input(mine).strided(2, 2, 5), peer, 0, Output(got).indexed(places),
                                 peer, 0));
      EXPECT_EQ(got, (std::vector{6, 0, 7, 0, 1, 2}));
    }
  });
}

TEST(Transfers, WildcardsTakeEachSendersMessagesInOrder) {
  run_in_threads(3, [](Device& device) {
    Geometry& world = device.world();
    if (world.rank() != 0) {
      for (int tag = 0; tag < 9; ++tag) {
        const int value = 100 * world.rank() + tag;
        world.run(Transfer::send(Input::of(value), 0, tag));
      }
      return;
    }
    int next_tags[3] = {};
    for (int turn = 0; turn < 18; ++turn) {
      int value = 0;
      const int from = turn < 3 ? 2 : any_source;
      const Status status =
          perform(world, all_forms[turn % 3], Transfer::receive(Output::of(value), from));
      EXPECT_EQ(status.tag, next_tags[status.source]++);
      EXPECT_EQ(value, 100 * status.source + status.tag);
    }
  });
}

TEST(Transfers, AProbeTellsOfAMessageAndLeavesIt) {
  run_in_threads(2, [](Device& device) {
    Geometry& world = device.world();
    for (const Form form : all_forms) {
      EXPECT_FALSE(world.probe());
      world.barrier();
      if (world.rank() == 0) {
        const std::vector<int> sent = counting_from(3, 50000);
        world.run(Transfer::send(sent, 1, 4));
        continue;
      }
      const Status found = perform(world, form, Transfer::probe());
      EXPECT_EQ(std::tuple(found.source, found.tag, found.bytes), std::tuple(0, 4, 200000U));
      EXPECT_FALSE(world.probe(0, 5));
      EXPECT_EQ(world.probe(0, any_tag).value().bytes, found.bytes);
      std::vector<int> got(found.bytes / sizeof(int));
      world.run(Transfer::receive(got, found.source, found.tag));
      EXPECT_EQ(got.back(), 50002);
    }
  });
}

TEST(Transfers, ThatNothingHasMatchedCanBeCancelled) {
  run_in_threads(2, [](Device& device) {
    Geometry& world = device.world();
    const int peer = 1 - world.rank();
    std::vector<int> large(ints_in_a_mebibyte);
    int small = 0;
    for (const Transfer& transfer : {Transfer::receive(Output::of(small), peer, 1),
                                     Transfer::probe(peer, 2), Transfer::send(large, peer, 3)}) {
      Request request = world.prepare(transfer);
      for (int run = 0; run < 2; ++run) {
        request.start();
        EXPECT_FALSE(request.test());
        request.cancel();
        EXPECT_TRUE(request.wait().is_cancelled);
      }
    }
    world.barrier();
    EXPECT_FALSE(world.probe());
  });
}

TEST(Transfers, ACancelThatComesLateLosesNothing) {
  run_in_threads(1, [](Device& device) {
    const int sent = 8;
    int got = 0;
    Request request = device.self().start(Transfer::receive(Output::of(got)));
    device.self().run(Transfer::send(Input::of(sent), 0, 0));
    while (device.progress()) continue;
    request.cancel();
    EXPECT_FALSE(request.wait().is_cancelled);
    EXPECT_EQ(got, sent);
  });
}

TEST(Transfers, AnExchangeTellsIfOnlyItsSendWasCancelled) {
  run_in_threads(1, [](Device& device) {
    const std::vector<int> large(ints_in_a_mebibyte);
    const int sent = 8;
    int got = 0;
    device.self().run(Transfer::send(Input::of(sent), 0, 2));
    Request request = device.self().start(Transfer::exchange(large, 0, 1, Output::of(got), 0, 2));
    while (device.progress()) continue;
    request.cancel();
    const Status status = request.wait();
    EXPECT_TRUE(status.is_cancelled);
    EXPECT_EQ(status.bytes, sizeof got);
  });
}

TEST(Transfers, StayWithinTheirGeometry) {
  run_in_threads(2, [](Device& device) {
    Geometry copy = device.world().duplicate();
    const int peer = 1 - copy.rank();
    const int values[] = {1, 2};
    int got = 0;
    device.world().run(Transfer::send(Input::of(values[0]), peer, 0));
    copy.run(
        Transfer::exchange(Input::of(values[1]), peer, 0, Output::of(got), any_source, any_tag));
    EXPECT_EQ(got, 2);
    device.world().run(Transfer::receive(Output::of(got)));
    EXPECT_EQ(got, 1);
  });
}

TEST(Transfers, AndCollectivesMayComeFromSeveralThreadsOfARank) {
  run_in_threads(2, [](Device& device) {
    const auto work = [](Geometry own) {
      const int peer = 1 - own.rank();
      for (int64_t turn = 0; turn < 60; ++turn) {
        Geometry child = own.duplicate();
        int64_t got = -1;
        perform(child, all_forms[turn % 3],
                Transfer::exchange(Input::of(turn), peer, 0, Output::of(got), peer, 0));
        perform(child, all_forms[turn % 3],
                Call::all_reduce(Input::of(got), Output::of(got), Combine::sum));
        EXPECT_EQ(got, 2 * turn);
      }
    };
    std::jthread threads[3];
    for (std::jthread& thread : threads) thread = std::jthread(work, device.world().duplicate());
  });
}

}  // namespace
}  // namespace plumb::v1::test
