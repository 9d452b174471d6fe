#include <deque>

#include "device/core/error.hpp"
#include "device/message/protocol.hpp"
#include "tests/support/simulated.hpp"

namespace plumb::test {
namespace {

std::vector<char> text_of(size_t bytes, size_t salt) {
  std::vector<char> text(bytes);
  for (size_t index = 0; index < bytes; ++index) text[index] = static_cast<char>(index * 7 + salt);
  return text;
}
Buffer buffer_of(const std::vector<char>& text) { return {text.data(), text.size()}; }

// Every receive has the same envelope, so only their order pairs them with the sends.
Task pass_round(SimulatedRank& rank, uint64_t seed) {
  Geometry& world = rank.world();
  std::mt19937_64 random(seed);
  std::deque<std::vector<char>> texts;
  std::deque<Send> sends;
  for (size_t index = 0; index < 24; ++index) {
    texts.push_back(text_of(random() % (1 << random() % 13), index));
    start_send(sends.emplace_back(), world, (world.rank() + 1) % world.size(), 5,
               buffer_of(texts.back()), index % 5 ? SendMode::standard : SendMode::synchronous);
  }
  for (const std::vector<char>& text : texts) {
    if (random() % 4 == 0) co_await rank.pause(20000);
    const size_t room = random() % 4 ? text.size() : text.size() / 2;
    std::vector<char> got(room + 1, 'x');
    Receive receive;
    start_receive(receive, world, any_source, 5, {got.data(), room});
    co_await receive.done;
    EXPECT_EQ(receive.arrival().bytes, text.size());
    EXPECT_TRUE(std::equal(got.begin(), got.end() - 1, text.begin()));
    EXPECT_EQ(got.back(), 'x');
  }
  for (Send& send : sends) co_await send.done;
}

TEST(Messenger, KeepsOrderAndBoundsAcrossEveryProtocol) {
  for (uint64_t seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE(seed);
    ShakenJob job(1 + static_cast<int>(seed % 3), seed,
                  Settings().set("PLUMB_CREDIT_BYTES", seed % 4 ? "1M" : "1K"));
    job.finalize([&](SimulatedRank& rank) { return pass_round(rank, seed); });
  }
}

Task flood(SimulatedRank& rank, int& sent, bool relieve) {
  constexpr int messages = 500;
  int value = 0;
  if (rank.rank() == 0) {
    for (; sent < messages; ++sent) co_await send_to(rank.world(), 1, 0, Buffer::of(sent));
    co_return;
  }
  co_await rank.pause(1e9);
  EXPECT_LT(sent, 30) << "the sender ran past its credit";
  while (relieve && sent < messages) {
    rank.device().messenger().relieve_starved_senders();
    co_await rank.pause(1e9);
  }
  for (int index = 0; index < messages; ++index) {
    co_await receive_from(rank.world(), 0, 0, Buffer::of(value));
    EXPECT_EQ(value, index);
  }
}

Task send_one_way(SimulatedRank& rank) {
  int value = 0;
  for (int index = 0; index < 100; ++index) {
    if (rank.rank() == 1) co_await receive_from(rank.world(), 0, 0, Buffer::of(value));
    if (rank.rank() == 1) continue;
    Send send;
    start_send(send, rank.world(), 1, 0, Buffer::of(value));
    EXPECT_TRUE(send.done.is_set());
    co_await rank.pause(1e6);
  }
}

TEST(Messenger, CreditComesBackAsMessagesAreReceived) {
  ShakenJob job(2, 1, Settings().set("PLUMB_CREDIT_BYTES", "4K"));
  job.finalize(send_one_way);
}

// The receive comes at each stage of the fetch, with too little room.
Task receive_during_fetch(SimulatedRank& rank, double delay) {
  const std::vector<char> text = text_of(200, 1);
  std::vector<char> got(200);
  for (int index = 0; rank.rank() == 0 && index < 4; ++index)
    co_await send_to(rank.world(), 1, index, buffer_of(text));
  if (rank.rank() == 0) co_return;
  co_await rank.pause(1e6);
  for (int round = 0; round < 2; ++round) rank.device().messenger().relieve_starved_senders();
  co_await rank.pause(delay);
  for (int tag = 3; tag >= 0; --tag) {
    got.assign(200, 0);
    co_await receive_from(rank.world(), 0, (tag + 3) % 4, Buffer(got.data(), 150));
    EXPECT_TRUE(std::equal(got.begin(), got.begin() + 150, text.begin()));
    EXPECT_EQ(got[150], 0);
  }
}

TEST(Messenger, AReceiveTakesOverAFetchThatIsUnderWay) {
  for (const double delay : {0.0, 3e3, 6e3, 1e6}) {
    ShakenJob job(2, 1, Settings().set("PLUMB_CREDIT_BYTES", "1K"));
    job.finalize([&](SimulatedRank& rank) { return receive_during_fetch(rank, delay); });
  }
}

TEST(Messenger, ASenderWaitsForCreditUnlessTheReceiverRelievesIt) {
  for (const bool relieve : {false, true}) {
    ShakenJob job(2, 1, Settings().set("PLUMB_CREDIT_BYTES", "4K"));
    int sent = 0;
    job.finalize([&](SimulatedRank& rank) { return flood(rank, sent, relieve); });
  }
}

Task flood_with_long_messages(SimulatedRank& rank) {
  // Each takes twice its size in credit.
  constexpr int messages = 4 * 4096;
  std::vector<char> text(16 << 10);
  if (rank.rank() == 0) {
    for (int index = 0; index < messages; ++index)
      co_await send_to(rank.world(), 1, 0, buffer_of(text));
    co_return;
  }
  testing::internal::CaptureStderr();
  // Each round but the first lends 64 MiB, less the little that start-up left owing.
  for (int round = 0; round < 7; ++round) {
    co_await rank.pause(1e10);
    rank.device().messenger().relieve_starved_senders();
  }
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::count(said.begin(), said.end(), '\n'), 1) << said;
  EXPECT_NE(said.find("rank 1: senders have 319 MiB"), std::string::npos) << said;
  for (int index = 0; index < messages; ++index)
    co_await receive_from(rank.world(), 0, 0, buffer_of(text));
}

TEST(Messenger, SaysOnceWhenItsLoansHaveGrownLarge) {
  Simulation job(make_ref<Job>(1, 2, 2), {}, Settings().set("PLUMB_CREDIT_BYTES", "64M"));
  job.start();
  job.finalize(flood_with_long_messages);
}

Task cancel_an_offer(SimulatedRank& rank) {
  const std::vector<char> text = text_of(5000, 0);
  if (rank.rank() == 0) {
    Send send;
    start_send(send, rank.world(), 1, 0, buffer_of(text));
    rank.device().messenger().cancel(send);
    co_await send.done;
    EXPECT_TRUE(send.cancelled());
  }
  co_await barrier_on(rank.world());
  EXPECT_EQ(rank.device().messenger().probe({rank.world().context(), any_source, any_tag}),
            nullptr);
}

TEST(Messenger, ACancelledSendLeavesNothingAtTheReceiver) {
  ShakenJob job(2, 2);
  job.finalize(cancel_an_offer);
}

Task abandon_an_offer(SimulatedRank& rank) {
  std::vector<char> text(5000);
  if (rank.rank() == 0) {
    Send send;
    start_send(send, rank.world(), 1, 0, buffer_of(text));
    co_await rank.pause(1e6);
    co_return;
  }
  co_await rank.pause(2e6);
  Receive receive;
  start_receive(receive, rank.world(), 0, 0, buffer_of(text));
  co_await receive.done;
  EXPECT_TRUE(receive.failed());
}

TEST(Messenger, AReceiveFailsWhenItsSenderHasGivenUp) {
  ShakenJob job(2, 1);
  job.finalize(abandon_an_offer);
}

TEST(Messenger, RefusesPacketsThatMakeNoSense) {
  for (const Header& header : {Header{200}, Header{protocol::offer}, Header{protocol::flushed},
                               Header{protocol::eager, 0, {}, -5}}) {
    ShakenJob job(2, 1);
    EXPECT_THROW(job.run([&](SimulatedRank& rank) {
      rank.device().connections()[ProcessId{1}].link->try_send(header, {});
      return Task();
    }),
                 Error);
  }
}

}  // namespace
}  // namespace plumb::test
