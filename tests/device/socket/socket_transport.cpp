#include "device/transport/socket/socket_transport.hpp"

#include <gtest/gtest.h>

#include "device/core/error.hpp"

namespace plumb {
namespace {

constexpr ProcessName sender_name{1, 0}, receiver_name{2, 0};

// A job of one process that knows of one other.
struct Side final : PacketSink {
  Side(ProcessName own, ProcessName other, const std::string& interface)
      : directory(make_ref<Job>(own.job, 1, 1), 0),
        other_job(make_ref<Job>(other.job, 1, 1)),
        transport(directory, ledger, interface) {
    directory.add(other_job);
  }
  void receive(ProcessId, const Packet& packet) override {
    payloads.emplace_back(reinterpret_cast<const char*>(packet.payload), packet.header.length);
  }
  void read_finished(uint64_t, bool) override {}

  Ledger ledger;
  Directory directory;
  Ref<const Job> other_job;
  SocketTransport transport;
  std::vector<std::string> payloads;
};

class Sockets : public testing::TestWithParam<const char*> {
 protected:
  Sockets() {
    sender.transport.introduce(receiver_name, receiver.transport.listener().address());
    receiver.transport.introduce(sender_name, sender.transport.listener().address());
  }

  // A stream that this test writes by itself, with one packet's header after the greeting.
  Stream forge(const Token& token, const Header& header) {
    Stream stream(dial(receiver.transport.listener().address()));
    SocketTransport::Greeting greeting;
    greeting.token = token;
    greeting.sender = sender_name;
    stream.write(&greeting, sizeof greeting);
    stream.write(&header, sizeof header);
    return stream;
  }
  void poll_until_closed(Stream& stream) {
    while (!stream.has_ended()) {
      stream.flush();
      receiver.transport.poll(receiver);
      stream.fill(1);
    }
  }

  Side sender{sender_name, receiver_name, GetParam()};
  Side receiver{receiver_name, sender_name, GetParam()};
};

TEST_P(Sockets, PacketsArriveWholeAndInOrderThroughAFullSocket) {
  const std::unique_ptr<Link> link = sender.transport.connect(sender.directory.find(receiver_name));
  std::vector<std::string> sent;
  for (uint32_t index = 0; index < 300; ++index) {
    const uint32_t length = index * 7919 % (link->max_payload() + 1);
    const std::string& payload = sent.emplace_back(length, static_cast<char>(index));
    while (!link->try_send({1, length}, {payload.data(), length}))
      receiver.transport.poll(receiver);
  }
  while (receiver.payloads.size() < sent.size()) {
    sender.transport.poll(sender);
    receiver.transport.poll(receiver);
  }
  EXPECT_TRUE(receiver.payloads == sent);
}

TEST_P(Sockets, AStreamWithoutTheTokenIsClosedUnread) {
  Token token = receiver.transport.listener().address().token;
  token.words[1] ^= 1;
  Stream stream = forge(token, {1, 0});
  poll_until_closed(stream);
  EXPECT_TRUE(receiver.payloads.empty());
}

TEST_P(Sockets, AnImpossibleFrameLosesThePeerUntilNothingHoldsItsJob) {
  Stream stream = forge(receiver.transport.listener().address().token, {1, UINT32_MAX});
  poll_until_closed(stream);
  EXPECT_THROW(for (;; usleep(1000)) receiver.transport.poll(receiver), Error);
  receiver.other_job = nullptr;
  EXPECT_FALSE(receiver.transport.poll(receiver));
  EXPECT_TRUE(receiver.payloads.empty());
}

TEST_P(Sockets, APeerThatIsLeavingSaysSo) {
  sender.transport.watch(receiver_name);
  EXPECT_TRUE(sender.transport.is_listening(receiver_name));
  receiver.transport.begin_leaving();
  while (sender.transport.is_listening(receiver_name)) {
    receiver.transport.poll(receiver);
    sender.transport.poll(sender);
  }
}

INSTANTIATE_TEST_SUITE_P(UnixAndTcp, Sockets, testing::Values("", "127.0.0.1"));

TEST(Listener, OpensNoTcpPortUnlessAskedAndRefusesAnUnknownInterface) {
  EXPECT_EQ(Listener("").address().tcp_port, 0U);
  EXPECT_FALSE(Listener("").address().token.matches(Listener("").address().token));
  EXPECT_THROW(Listener("no-such-interface"), Error);
}

TEST(SocketAddress, SurvivesAsTextAndRefusesAnyOther) {
  const std::string text = Listener("lo").address().to_hex();
  EXPECT_EQ(SocketAddress::from_hex(text)->to_hex(), text);
  EXPECT_FALSE(SocketAddress::from_hex(text.substr(1)));
  EXPECT_FALSE(SocketAddress::from_hex("-" + text.substr(1)));
  EXPECT_FALSE(SocketAddress::from_hex(std::string(text.size(), 'f')));
}

}  // namespace
}  // namespace plumb
