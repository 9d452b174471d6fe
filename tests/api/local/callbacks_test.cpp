// The contract at the head of <plumb/request.hpp>.
#include <latch>
#include <map>
#include <thread>

#include "tests/api/support.hpp"

namespace plumb::v1::test {
namespace {

TEST(Callbacks, RunOnceAndNeverInsideTheCallThatRegistersThem) {
  run_in_threads(1, [](Device& device) {
    int calls = 0;
    Geometry geometry = device.world().duplicate();
    Request ended = device.world().start(Call::barrier());
    ended.wait();
    ended.then([&](const Status&) { ++calls; });
    geometry.destroy([&] { ++calls; });
    EXPECT_EQ(calls, 0);
    while (device.progress()) continue;
    EXPECT_EQ(calls, 2);
    device.finalize();
    EXPECT_EQ(calls, 2);
  });
}

TEST(Callbacks, RunOnTheThreadThatMakesProgress) {
  run_in_threads(1, [](Device& device) {
    std::thread::id ran_on;
    Request request = device.self().start(Call::barrier());
    request.then([&](const Status&) { ran_on = std::this_thread::get_id(); });
    std::thread other([&] { request.wait(); });
    const std::thread::id expected = other.get_id();
    other.join();
    EXPECT_EQ(ran_on, expected);
  });
}

TEST(Callbacks, WaitForTheCallerWhileOperationsDoNot) {
  std::latch peer_has_finished(1);
  run_in_threads(2, [&](Device& device) {
    Geometry& world = device.world();
    const auto check_thread = [own = std::this_thread::get_id()] {
      EXPECT_EQ(std::this_thread::get_id(), own);
    };
    std::vector<int> message(100000);
    std::vector<int> sums(100000, 1);
    int value = 1;
    const Reduction add = Reduction::of<int>([&](int a, int b) { return check_thread(), a + b; });
    Request own = world.start(Call::all_reduce(Input::of(value), Output::of(value), add));
    Request built_in = world.start(Call::all_reduce(sums, sums, Combine::sum));
    Request transfer = world.start(world.rank() == 0 ? Transfer::receive(message, 1, 0)
                                                     : Transfer::send(message, 0, 0));
    transfer.then([&](const Status&) { check_thread(); });
    if (world.rank() == 0) peer_has_finished.wait();
    built_in.wait();
    transfer.wait();
    if (world.rank() == 1) peer_has_finished.count_down();
    own.wait();
    EXPECT_EQ(std::pair(value, sums.back()), std::pair(2, 2));
  });
}

TEST(Callbacks, OfWhatTheHelperHasEndedRunInFinalize) {
  std::latch peer_has_finished(1);
  run_in_threads(2, [&](Device& device) {
    Geometry& world = device.world();
    std::vector<int> values(100000, 1);
    const Call reduce = Call::reduce(values, values, Combine::sum, 1);
    int calls = 0;
    Request request = world.start(reduce);
    request.then([&](const Status&) { ++calls; });
    if (world.rank() == 1) request.wait();
    if (world.rank() == 1) peer_has_finished.count_down();
    peer_has_finished.wait();
    device.finalize();
    EXPECT_EQ(calls, 1);
  });
}

TEST(Callbacks, HoldNoLockAndMayBlock) {
  run_in_threads(2, [](Device& device) {
    Geometry own = device.world().duplicate();
    int64_t sum[] = {1};
    Request request = device.world().start(Call::barrier());
    request.then([&](const Status&) {
      std::thread([&] { own.duplicate().all_reduce(sum, Combine::sum); }).join();
      own.all_reduce(sum, Combine::sum);
      own.destroy();
    });
    request.wait();
    EXPECT_EQ(sum[0], 4);
  });
}

TEST(Callbacks, MayStartTheirRequestAgain) {
  run_in_threads(2, [](Device& device) {
    int value = 1;
    Request doubling =
        device.world().prepare(Call::all_reduce(Input::of(value), Output::of(value), Combine::sum));
    const std::function<void(const Status&)> again = [&](const Status&) {
      if (value == 1024) return;
      doubling.start();
      doubling.then(again);
    };
    again({});
    doubling.wait();
    EXPECT_EQ(value, 1024);
  });
}

TEST(Callbacks, ThatAlwaysRenewThemselvesDoNotKeepMessagesOut) {
  run_in_threads(2, [](Device& device) {
    bool is_renewing = true;
    Request idle = device.self().prepare(Call::barrier());
    const std::function<void(const Status&)> again = [&](const Status&) {
      if (!is_renewing) return;
      idle.start();
      idle.then(again);
    };
    again({});
    device.world().barrier();
    EXPECT_FALSE(idle.test());
    is_renewing = false;
    idle.wait();
  });
}

TEST(Callbacks, SeeTheFailureOfTheirOperation) {
  run_in_threads(1, [](Device& device) {
    const int sent[2] = {};
    int room = 0;
    std::exception_ptr failure;
    device.self().start(Transfer::receive(Output::of(room))).then([&](const Status& status) {
      failure = status.failure;
    });
    device.self().run(Transfer::send(sent, 0, 0));
    while (!failure) device.progress();
    EXPECT_ERROR(truncated, "Transfer::receive: the message has 8",
                 std::rethrow_exception(failure));
  });
}

TEST(Callbacks, HaveAllRunByTheEndOfFinalize) {
  run_in_threads(2, [](Device& device) {
    Geometry geometry = device.world().duplicate();
    const int peer = 1 - geometry.rank();
    const std::vector<int> large(100000, 7);
    std::vector<int> matched(large.size());
    int unmatched = 0;
    int sum = 1;
    std::map<std::string, Status> ends;
    const auto note = [&](const char* name) {
      return
          [&ends, name](const Status& status) { EXPECT_TRUE(ends.emplace(name, status).second); };
    };
    geometry.start(Transfer::receive(matched, peer, 1)).then(note("receive"));
    geometry.start(Transfer::send(large, peer, 1)).then(note("send"));
    geometry.start(Transfer::receive(Output::of(unmatched), peer, 2)).then(note("lone receive"));
    geometry.start(Transfer::send(large, peer, 3)).then(note("lone send"));
    geometry.start(Call::all_reduce(Input::of(sum), Output::of(sum), Combine::sum))
        .then(note("allreduce"));
    geometry.destroy([&] { EXPECT_TRUE(ends.emplace("destroy", Status()).second); });
    device.finalize();

    EXPECT_EQ(ends.size(), 6U);
    EXPECT_EQ(matched, large);
    EXPECT_EQ(sum, 2);
    for (const auto& [name, status] : ends) {
      EXPECT_EQ(status.is_cancelled, name == "lone receive") << name;
      EXPECT_EQ(status.failure != nullptr, name == "lone send") << name;
    }
    EXPECT_EQ(device.ledger(), Ledger());
  });
}

Task add_up(Geometry& geometry, int& value) {
  co_await geometry.start(Call::all_reduce(Input::of(value), Output::of(value), Combine::sum));
}

Task live_and_die(Device& device, int& value) {
  const Ledger before = device.ledger();
  std::optional<Geometry> half = co_await device.world().start_split(device.world().rank() % 2, 0);
  co_await add_up(half.value(), value);
  int got = 0;
  const int peer = 1 - half->rank();
  const Status status =
      co_await half->start(Transfer::exchange(Input::of(value), peer, 6, Output::of(got), peer, 6));
  EXPECT_EQ(std::tuple(status.source, status.tag, got), std::tuple(peer, 6, value));
  co_await half->start_destroy();
  EXPECT_EQ(device.ledger().context_ids, before.context_ids);
}

TEST(Tasks, AwaitRequestsCreationsAndEachOther) {
  std::vector<int> values{1, 2, 3, 4};
  const auto task = [&](Device& device) {
    return live_and_die(device, values[device.world().rank()]);
  };
  run_in_threads(4, [&](Device& device) { device.run(task(device)); });
  EXPECT_EQ(values, (std::vector{4, 6, 4, 6}));
  run_simulated(4, 2, task);
  EXPECT_EQ(values, (std::vector{8, 12, 8, 12}));
}

Task receive_too_much(Geometry& self) {
  const int sent[2] = {};
  int room = 0;
  co_await self.start(Transfer::exchange(sent, 0, 0, Output::of(room), 0, 0));
}

Task await_task(const Task& task) { co_await task; }

TEST(Tasks, PassAFailureToWhoeverAwaitsThem) {
  run_in_threads(1, [](Device& device) {
    Task child = receive_too_much(device.self());
    for (int time = 0; time < 2; ++time)
      EXPECT_ERROR(truncated, "Transfer::exchange", device.run(await_task(child)));
    const Task taken = std::move(child);
    // NOLINTNEXTLINE(bugprone-use-after-move)
    EXPECT_REFUSED("moved from", device.run(await_task(child)));
  });
}

Task add_up_often(Geometry& geometry, int& total, int times) {
  for (int time = 0; time < times; ++time) {
    int value = 1;
    co_await add_up(geometry, value);
    total += value;
  }
}

TEST(Tasks, UseNoStackForAwaitsThatEndAtOnce) {
  run_in_threads(1, [](Device& device) {
    int total = 0;
    device.run(add_up_often(device.self(), total, 50000));
    EXPECT_EQ(total, 50000);
  });
}

TEST(Tasks, MayBeResumedByAProgressThread) {
  run_in_threads(2, [](Device& device) {
    const std::jthread progress([&](const std::stop_token& stop) {
      while (!stop.stop_requested())
        if (!device.progress()) std::this_thread::yield();
    });
    int total = 0;
    for (int run = 0; run < 50; ++run) device.run(add_up_often(device.world(), total, 3));
    EXPECT_EQ(total, 300);
  });
}

// As a runtime's own coroutine type might be: it starts at once, and its owner destroys it.
struct Eager {
  struct promise_type {
    Eager get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<> coroutine;
};

Eager note_tag(Request& request, int& tag) {
  const Status status = co_await request;
  tag = status.tag;
}

TEST(Tasks, OfTheCallersOwnTypeMayBeDestroyedWhileTheyWait) {
  run_in_threads(1, [](Device& device) {
    int tags[2] = {};
    Request request = device.self().start(Transfer::receive({}));
    note_tag(request, tags[0]).coroutine.destroy();
    const Eager kept = note_tag(request, tags[1]);
    device.self().run(Transfer::send({}, 0, 5));
    while (!kept.coroutine.done()) device.progress();
    kept.coroutine.destroy();
    EXPECT_EQ(std::pair(tags[0], tags[1]), std::pair(0, 5));
  });
}

}  // namespace
}  // namespace plumb::v1::test
