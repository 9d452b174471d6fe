#include "device/transport/ofi/peers.hpp"
#include "tests/device/ofi/pair.hpp"

namespace plumb::ofi {
namespace {

std::string pattern(size_t bytes, int seed) {
  std::string text(bytes, '\0');
  char* data = text.data();
  for (size_t index = 0; index < bytes; index += 61) data[index] = static_cast<char>(index + seed);
  return text;
}

// A provider, and whether the registration modes are forced on.
class OnProvider : public testing::TestWithParam<std::tuple<const char*, bool>> {
 protected:
  void SetUp() override {
    settings = on_loopback(std::get<0>(GetParam()));
    settings.set("PLUMB_OFI_FORCE_MODES", std::get<1>(GetParam()) ? "1" : "0");
    if (failure_of([&] { choose_provider(settings); }) != "no failure")
      GTEST_SKIP() << "this libfabric lacks the provider";
  }
  Settings settings;
};
INSTANTIATE_TEST_SUITE_P(Ofi, OnProvider,
                         testing::Combine(testing::Values("tcp", "net"), testing::Bool()));

TEST_P(OnProvider, PacketsOfEverySizeArriveOnceAndInOrder) {
  Pair pair(settings);
  const size_t sizes[] = {0, largest_payload, 8, 968, 969, 20000, 1, 2000};
  const int count = 800;  // more than two windows
  const auto text = [&](int index) { return pattern(sizes[index % std::size(sizes)], index); };
  for (int index = 0; index < count; ++index)
    pair.poll_until([&] { return pair.first.send(index, text(index)); });
  pair.poll_until([&] { return pair.second.packets.size() == count; });
  for (int index = 0; index < count; ++index)
    ASSERT_TRUE(pair.second.packets[index] == std::pair(index, text(index))) << index;
}

TEST_P(OnProvider, ExposedMemoryIsReadWhileItsOwnerIsOnlyKeptAlive) {
  Pair pair(settings);
  const std::string source = pattern((9 << 20) + 3, 5);  // more than one piece
  std::string copy(source.size(), 'x');
  RemoteBuffer exposed;
  ASSERT_TRUE(pair.first.link().memory()->expose(source.data(), source.size(), exposed));
  EXPECT_EQ(exposed.address != 0, std::get<1>(GetParam()));
  pair.second.link().memory()->start_read(exposed, std::as_writable_bytes(std::span(copy)),
                                          pair.second, 42);
  while (pair.second.reads.empty()) {
    pair.first.transport->keep_alive();
    pair.second.poll();
  }
  EXPECT_TRUE(pair.second.reads.at(42));
  EXPECT_TRUE(copy == source);
  pair.first.link().memory()->withdraw(exposed);
}

TEST_P(OnProvider, AKeyOpensOnlyItsBufferAndOnlyDuringTheTransfer) {
  for (const bool withdrawn : {false, true}) {
    Pair pair(settings.set("PLUMB_NETWORK_TIMEOUT", "2"));
    const std::string source(4096, 's');
    std::string copy(source.size(), 'x');
    RemoteBuffer exposed;
    ASSERT_TRUE(pair.first.link().memory()->expose(source.data(), 1024, exposed));
    if (withdrawn) pair.first.link().memory()->withdraw(exposed);
    pair.second.link().memory()->start_read(
        exposed, std::as_writable_bytes(std::span(copy)).first(withdrawn ? 1024 : 1025),
        pair.second, 1);
    EXPECT_MENTIONS(
        failure_of([&] { pair.poll_until([&] { return !pair.second.reads.empty(); }); }),
        "on host");
    EXPECT_EQ(copy.find('s'), std::string::npos);
  }
}

TEST(Ofi, APeerThatOnlyComputesIsNotCondemnedButOneThatVanishesIs) {
  Pair pair(on_loopback("tcp").set("PLUMB_NETWORK_TIMEOUT", "1"));
  // The second rank is only kept alive from before the first contact until past the deadline.
  const std::string text(largest_payload, 'a');
  size_t sent = 0;
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1500);
  while (sent == 0 || std::chrono::steady_clock::now() < end) {
    sent += pair.first.send(0, text) ? 1 : 0;
    pair.first.poll();
    pair.second.transport->keep_alive();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_LE(sent * text.size(), Stream::window);
  pair.poll_until([&] { return pair.second.packets.size() == sent; });

  pair.second.close();
  EXPECT_MENTIONS(failure_of([&] {
                    for (;;) pair.first.poll();
                  }),
                  "rank 1 on host host1");
}

TEST(Ofi, APeerThatDiedBeforeFirstContactIsNamed) {
  Pair pair(on_loopback("tcp").set("PLUMB_NETWORK_TIMEOUT", "1"));
  pair.second.close();
  EXPECT_MENTIONS(failure_of([&] {
                    while (!pair.first.send(0, "hello")) pair.first.poll();
                  }),
                  "rank 1 on host host1");
}

TEST(Ofi, NoUsableProviderGivesAListOfWhatWasFound) {
  const std::string message = failure_of([] { choose_provider(on_loopback("pigeon")); });
  EXPECT_MENTIONS(message, "PLUMB_OFI_PROVIDER=pigeon");
  EXPECT_MENTIONS(message, "tcp");
}

TEST(Ofi, APeerOfAnotherVersionIsRefusedByName) {
  Pair pair(on_loopback("tcp"));
  pair.launcher.cards[1][0] = protocol_version + 1;
  EXPECT_MENTIONS(failure_of([&] { pair.first.link(); }), "rank 1 on host host1 speaks version 2");
}

TEST_P(OnProvider, BadFramesAreRefusedAndTheJobGoesOn) {
  Pair pair(settings);
  Ledger ledger;
  Endpoint stranger(settings.set("PLUMB_OFI_FORCE_MODES", "0"), ledger, 1);
  const std::string text = pair.second.lookup(1, "address");
  Card card;
  std::memcpy(&card, text.data(), sizeof card);
  const fi_addr_t target = stranger.add_peer(text.substr(text.find('\0', sizeof card) + 1));

  const auto send = [&](FrameHeader start, uint32_t claimed, size_t bytes) {
    std::vector<std::byte> frame(std::max(bytes, payload_offset));
    const Header header{.length = claimed, .tag = 5};
    std::memcpy(frame.data(), &start, sizeof start);
    std::memcpy(frame.data() + sizeof start, &header, sizeof header);
    Operation operation;
    std::array<Completion, Endpoint::batch> ended{};
    pair.poll_until([&] {
      stranger.poll(ended);
      return stranger.send(target, {frame.data(), bytes}, nullptr, operation) == 0;
    });
    pair.poll_until([&] { return stranger.poll(ended) != 0; });
  };
  testing::internal::CaptureStderr();
  send({.job = card.job ^ 1}, 0, payload_offset);
  send({.version = 9, .job = card.job}, 0, payload_offset);
  send({.job = card.job}, UINT32_MAX, payload_offset);
  send({.job = card.job}, 0, 3);
  send({.source = 2, .job = card.job}, 0, payload_offset);
  send({.job = card.job, .sequence = 1U << 30}, 0, payload_offset);
  // Two good ones, the wrong way round.
  send({.job = card.job, .sequence = 1}, 2, payload_offset + 2);
  send({.job = card.job, .sequence = 0}, 1, payload_offset + 1);
  pair.poll_until([&] { return pair.second.packets.size() == 2; });
  // Last, since a provider may drop the sender for it.
  send({.job = card.job}, largest_payload, 2 * largest_frame);
  pair.poll_until([&] { return pair.second.send(0, "still here"); });
  pair.poll_until([&] { return !pair.first.packets.empty(); });
  const std::string told = testing::internal::GetCapturedStderr();

  ASSERT_EQ(pair.second.packets.size(), 2U);
  EXPECT_EQ(pair.second.packets[0].second.size(), 1U);
  EXPECT_EQ(pair.second.packets[1].second.size(), 2U);
  for (const Verdict verdict : {Verdict::other_job, Verdict::other_version, Verdict::bad_length,
                                Verdict::bad_source, Verdict::bad_sequence})
    EXPECT_MENTIONS(told, describe(verdict));
}

}  // namespace
}  // namespace plumb::ofi
