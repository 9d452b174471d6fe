// Each mistake gets an error that names it, and the device goes on working.
#include "tests/api/support.hpp"

namespace plumb::v1::test {
namespace {

void on_two_ranks(const std::function<void(Device&, Geometry&)>& misuse) {
  run_in_threads(2, [&](Device& device) {
    misuse(device, device.world());
    int64_t sum[] = {1};
    device.world().duplicate().all_reduce(sum, Combine::sum);
    EXPECT_EQ(sum[0], 2);
    device.finalize();
    EXPECT_EQ(device.ledger(), Ledger());
  });
}

// NOLINTBEGIN(bugprone-use-after-move)
TEST(Misuse, ADestroyedOrMovedFromGeometry) {
  on_two_ranks([](Device&, Geometry& world) {
    Geometry moved = world.duplicate();
    Geometry destroyed = std::move(moved);
    destroyed.destroy();
    for (Geometry* gone : {&moved, &destroyed}) {
      EXPECT_REFUSED("Geometry::rank: the geometry has been destroyed or moved from", gone->rank());
      EXPECT_REFUSED("Call::barrier: the geometry has been", gone->run(Call::barrier()));
      EXPECT_REFUSED("destroyed", gone->start(Transfer::probe()));
      EXPECT_REFUSED("destroyed", gone->create({0}));
      EXPECT_REFUSED("destroyed", gone->destroy());
      EXPECT_REFUSED("destroyed", world.shares_connection_table(*gone));
    }
    moved = world.duplicate();
    moved.barrier();
  });
}

TEST(Misuse, ARequestInTheWrongState) {
  on_two_ranks([](Device&, Geometry& world) {
    const auto ignore = [](const Status&) {};
    Request moved = world.prepare(Transfer::probe());
    Request request = std::move(moved);
    EXPECT_REFUSED("empty, or has been moved from", moved.wait());
    EXPECT_REFUSED("has not been started", request.then(ignore));
    request.start();
    EXPECT_REFUSED("still pending", request.start());
    EXPECT_REFUSED("the callback is empty", request.then(nullptr));
    request.then(ignore);
    EXPECT_REFUSED("has a callback already", request.then(ignore));
    request.cancel();
    request.wait();

    request = world.start(Call::barrier());
    EXPECT_REFUSED("only a transfer can be cancelled", request.cancel());
    request.wait();
    EXPECT_REFUSED("not made by `prepare`", request.start());
    Creation creation = world.start_duplicate();
    creation.take();
    EXPECT_REFUSED("taken already", creation.take());
  });
}
// NOLINTEND(bugprone-use-after-move)

TEST(Misuse, ARankListedTwiceOrOutOfRange) {
  on_two_ranks([](Device&, Geometry& world) {
    EXPECT_REFUSED("Geometry::create: rank 1 is listed twice", world.create({1, 0, 1}));
    EXPECT_REFUSED("rank 0 is listed twice", world.start_create(Ranks::range(0, 2, 0)));
    EXPECT_REFUSED("rank 2 is not in a geometry of 2", world.create(Ranks::range(0, 3)));
    EXPECT_REFUSED("is not in a geometry", world.create(Ranks::range(1, INT_MAX, INT_MAX)));
    EXPECT_REFUSED("rank -1 is not", world.member(-1));
    EXPECT_REFUSED("root 2 is not", world.run(Call::broadcast({}, 2)));
    EXPECT_REFUSED("rank -1 is not", world.run(Transfer::send({}, any_source, 0)));
    EXPECT_REFUSED("tag -2 is negative", world.start(Transfer::receive({}, 0, -2)));
    if (world.rank() == 0)
      EXPECT_REFUSED("listed twice", world.create({0, 0}));
    else
      EXPECT_TRUE(world.create({1}));
  });
}

TEST(Misuse, ABufferThatIsTooShort) {
  on_two_ranks([](Device&, Geometry& world) {
    std::vector<int> three(3);
    std::vector<int> five(5);
    const Block blocks[] = {{0, 3}, {3, 3}};
    const size_t counts[] = {2, 2};
    // Only one rank errs, so these must not have taken a place in the order of collectives.
    for (const Form form : all_forms) {
      const auto attempt = [&](const Call& call) { perform(world, form, call); };
      if (world.rank() == 1) {
        EXPECT_REFUSED("Call::all_reduce: the output has 12 bytes, but the call needs 20",
                       attempt(Call::all_reduce(five, three, Combine::sum)));
        EXPECT_REFUSED("the output has 20 bytes", attempt(Call::all_gather(three, five)));
        EXPECT_REFUSED("the input has 20 bytes", attempt(Call::scatter(five, three, 1)));
        EXPECT_REFUSED("block 1 of the output", attempt(Call::gather(three, five, blocks, 1)));
        EXPECT_REFUSED("block 1 of the input",
                       attempt(Call::reduce_scatter(three, five, counts, Combine::sum)));
        EXPECT_REFUSED("a list has 1 entries",
                       attempt(Call::all_gather(three, five, std::span(blocks, 1))));
        EXPECT_REFUSED("cannot share equally", attempt(Call::all_to_all(three, five)));
        EXPECT_REFUSED("block 2 of the data",
                       attempt(Call::broadcast(Output(five).strided(3, 2, 2), 0)));
        EXPECT_REFUSED("block 1 of the data",
                       attempt(Call::broadcast(Output(five).indexed(blocks), 0)));
        EXPECT_REFUSED("null pointer",
                       attempt(Call::broadcast({static_cast<int*>(nullptr), 1}, 0)));
        EXPECT_REFUSED("no memory holds", attempt(Call::broadcast({five.data(), SIZE_MAX}, 0)));
        EXPECT_REFUSED("no memory holds", attempt(Call::broadcast({five.data(), SIZE_MAX / 4}, 0)));
        EXPECT_REFUSED("overflows",
                       attempt(Call::broadcast(Output(five).strided(SIZE_MAX, 2, 0), 0)));
      }
      attempt(Call::barrier());
    }
  });
}

TEST(Misuse, AMessageThatIsTooLongIsCutAtTheBuffersEnd) {
  on_two_ranks([](Device&, Geometry& world) {
    const int peer = 1 - world.rank();
    for (const Form form : all_forms)
      for (const size_t count : {3, 50000}) {
        std::vector<int> sent(count, 7);
        std::vector<int> got(3);
        EXPECT_ERROR(
            truncated, "but the buffer holds 8",
            perform(world, form, Transfer::exchange(sent, peer, 0, {got.data(), 2}, peer, 0)));
        EXPECT_EQ(got, (std::vector{7, 7, 0}));
        if (world.rank() == 0)
          perform(world, form, Call::broadcast({sent.data(), 3}, 0));
        else
          EXPECT_ERROR(truncated, "Call::broadcast",
                       perform(world, form, Call::broadcast({got.data(), 2}, 0)));
        EXPECT_EQ(got[2], 0);
      }
  });
}

TEST(Misuse, DataThatCannotBeReduced) {
  on_two_ranks([](Device&, Geometry& world) {
    double doubles[4] = {};
    int64_t integers[4] = {};
    const auto reduce = [&](Input in, Output out, const Reduction& how) {
      world.run(Call::all_reduce(in, out, how));
    };
    EXPECT_REFUSED("bitwise_or has no meaning for float64",
                   reduce(doubles, doubles, Combine::bitwise_or));
    EXPECT_REFUSED("are float64, but the output's are int64",
                   reduce(doubles, integers, Combine::sum));
    EXPECT_REFUSED("for elements of 4 bytes",
                   reduce(doubles, doubles, Reduction::of<int>(std::plus())));
    EXPECT_REFUSED("overlap", world.run(Call::all_to_all(doubles, doubles)));
    EXPECT_REFUSED("overlap", reduce({doubles, 3}, {doubles + 1, 3}, Combine::sum));
  });
}

TEST(Misuse, AnAlgorithmThatCannotServeTheCall) {
  on_two_ranks([](Device&, Geometry& world) {
    int values[2] = {};
    const Reduction ordered = Reduction::of<int>(std::plus(), Reduction::in_rank_order);
    EXPECT_REFUSED("ring cannot serve this call: it needs a commutative op",
                   world.run(Call::all_reduce(values, values, ordered).with("ring")));
    EXPECT_REFUSED("it needs a blocking call", world.start(Call::barrier().with("area")));
    EXPECT_REFUSED("it needs separate buffers",
                   world.prepare(Call::all_to_all_in_place(values).with("pairwise")));
    EXPECT_ERROR(setting, "the valid ones are dissemination",
                 world.run(Call::barrier().with("fastest")));
    world.pin(Collective::bcast, "chain");
    EXPECT_REFUSED("two_level can serve no call", world.pin(Collective::bcast, "two_level"));
    EXPECT_ERROR(setting, "knomial", world.pin(Collective::bcast, "fastest"));
    EXPECT_ERROR(setting, "knomial", world.algorithms().obstacle("fastest", {Collective::bcast}));
    EXPECT_EQ(world.algorithms().choice({Collective::bcast}).algorithm, "chain");
  });
}

TEST(Misuse, ADroppedReceiveLeavesItsMessageForAnother) {
  on_two_ranks([](Device& device, Geometry& world) {
    const int peer = 1 - world.rank();
    const std::vector<int> sent(50000, 7);
    std::vector<int> got(sent.size());
    int dropped = 0;
    world.start(Transfer::exchange(sent, peer, 1, Output::of(dropped), peer, 2));
    EXPECT_REFUSED("the request from Transfer::exchange was destroyed while it was pending",
                   device.progress());
    world.barrier();
    world.run(Transfer::receive(got, peer, 1));
    EXPECT_EQ(got, sent);
    int other = 0;
    world.run(Transfer::exchange(Input::of(sent[0]), peer, 2, Output::of(other), peer, 2));
    EXPECT_EQ(std::pair(dropped, other), std::pair(0, 7));
    while (device.ledger().requests != 0) device.progress();
  });
}

TEST(Misuse, ADroppedCollectiveStillServesTheOtherRanks) {
  run_in_threads(2, [](Device& device) {
    Geometry& world = device.world();
    int value = 1;
    const Call sum = Call::all_reduce(Input::of(value), Output::of(value), Combine::sum);
    if (world.rank() == 0) world.start(sum);
    world.barrier();
    if (world.rank() == 0)
      EXPECT_REFUSED("Call::all_reduce was destroyed while it was pending", device.finalize());
    else
      world.start(sum).wait();
    EXPECT_EQ(value, 2);
  });
}

TEST(Misuse, ACallbackThatThrows) {
  on_two_ranks([](Device& device, Geometry& world) {
    bool other_ran = false;
    world.duplicate().destroy([] { throw std::runtime_error("out of cheese"); });
    world.start(Call::barrier()).then([&](const Status&) { other_ran = true; });
    world.barrier();
    EXPECT_ERROR(callback, "a callback threw: out of cheese", device.progress());
    while (!other_ran) device.progress();
    device.self().start(Call::barrier()).then([&](const Status&) { device.finalize(); });
    EXPECT_ERROR(callback, "a callback may not finalize its device", device.progress());
  });
}

TEST(Misuse, ACallbackThatRenewsItsCancelledReceiveDoesNotHangFinalize) {
  run_in_threads(2, [](Device& device) {
    Request request = device.world().prepare(Transfer::receive({}));
    const std::function<void(const Status&)> again = [&](const Status&) {
      request.start();
      request.then(again);
    };
    again({});
    EXPECT_REFUSED("keeps starting", device.finalize());
    EXPECT_EQ(device.ledger(), Ledger());
  });
}

TEST(Misuse, AReductionThatThrowsOrCallsTheLibrary) {
  on_two_ranks([](Device&, Geometry& world) {
    const Reduction throwing = Reduction::of<int>([](int, int) -> int { throw 3; });
    const Reduction calling = Reduction::of<int>([&](int, int) { return world.rank(); });
    int value = 0;
    const auto reduce = [&](Form form, const Reduction& how) {
      perform(
          world, form,
          Call::all_reduce(Input::of(value), Output::of(value), how).with("recursive_doubling"));
    };
    for (const Form form : all_forms) {
      EXPECT_ERROR(callback, "the reduction threw", reduce(form, throwing));
      EXPECT_ERROR(callback, "called from a reduction", reduce(form, calling));
    }
  });
}

TEST(Misuse, FinalizeWhileSomethingIsHeld) {
  on_two_ranks([](Device& device, Geometry& world) {
    Geometry held = world.duplicate();
    EXPECT_REFUSED("1 geometry has not been destroyed", device.finalize());
    held.destroy();
    Request request = world.start(Transfer::probe());
    EXPECT_REFUSED("1 request is pending", device.finalize());
    request.cancel();
    request.wait();
  });
}

TEST(Misuse, WhatOutlivesItsDevice) {
  std::optional<Geometry> world;
  Request prepared;
  run_in_threads(1, [&](Device& device) {
    prepared = device.world().prepare(Call::barrier());
    world = std::move(device.world());
    device.finalize();
    EXPECT_REFUSED("the device has been finalized", device.self());
    EXPECT_REFUSED("the device has been finalized", device.finalize());
  });
  EXPECT_REFUSED("device has been finalized", world.value().barrier());
  EXPECT_REFUSED("device has been finalized", prepared.start());
}

}  // namespace
}  // namespace plumb::v1::test
