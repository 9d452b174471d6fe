#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "device/core/error.hpp"
#include "device/transport/lane.hpp"
#include "device/transport/shm/shared_memory.hpp"

namespace plumb::test {
namespace {

// One rank of a node whose ranks are all in this thread. Each packet carries its number.
class NodeRank final : public Bootstrap, PacketSink {
 public:
  NodeRank(const Settings& settings, SharedMemory& memory, int rank, int ranks)
      : memory_(memory),
        identity_{.rank = rank},
        transport_(settings, *this, everyone(ranks)),
        links_(ranks),
        sent_(ranks),
        received_(ranks) {}

  bool try_send(int to, uint32_t bytes) {
    const std::vector<char> payload(bytes, static_cast<char>(sent_[to]));
    const bool sent = link(to).try_send({1, bytes, {0, 0, sent_[to]}}, {payload.data(), bytes});
    sent_[to] += sent ? 1 : 0;
    return sent;
  }
  // How many went before the way was full.
  int flood(int to, uint32_t bytes) {
    int count = 0;
    while (try_send(to, bytes)) ++count;
    return count;
  }
  bool poll() { return transport_.poll(*this); }
  bool has_ring_to(int to) { return link(to).lane()->writer().is_open(); }
  uint64_t sent_to(int rank) const { return sent_[rank]; }
  uint64_t received_from(int rank) const { return received_[rank]; }
  const Arena& arena() const { return transport_.arena(); }

 private:
  static std::vector<int> everyone(int ranks) {
    std::vector<int> all(ranks);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  Link& link(int to) {
    if (!links_[to]) links_[to] = transport_.connect(ProcessId{to});
    return *links_[to];
  }
  const Identity& identity() const override { return identity_; }
  SharedMapping map_node_arena(size_t bytes) override {
    if (memory_.empty()) memory_ = create_shared_memory("test", bytes);
    return SharedMapping(memory_);
  }
  void receive(ProcessId from, const Packet& packet) override {
    const uint64_t number = received_[static_cast<int>(from)]++;
    EXPECT_EQ(packet.header.context.serial, number);
    EXPECT_EQ(std::count(packet.payload, packet.payload + packet.header.length,
                         static_cast<std::byte>(number)),
              packet.header.length);
    has_enough_ = number % 7 == 0;
  }
  void read_finished(uint64_t, bool) override {}

  SharedMemory& memory_;
  Identity identity_;
  SharedMemoryTransport transport_;
  std::vector<std::unique_ptr<Link>> links_;
  std::vector<uint64_t> sent_;
  std::vector<uint64_t> received_;
};

struct Node {
  explicit Node(int size, const Settings& settings = {}) {
    for (int rank = 0; rank < size; ++rank)
      ranks.push_back(std::make_unique<NodeRank>(settings, memory, rank, size));
  }
  NodeRank& operator[](size_t rank) { return *ranks[rank]; }
  void settle() {
    for (bool moved = true; std::exchange(moved, false);)
      for (const auto& rank : ranks) moved |= rank->poll();
  }

  SharedMemory memory;
  std::vector<std::unique_ptr<NodeRank>> ranks;
};

TEST(SharedMemory, KeepsEachPairsOrderAsRingsAreEarnedAndRecalled) {
  for (uint32_t seed = 0; seed < 6; ++seed) {
    constexpr int size = 5;
    Node node(size, Settings()
                        .set("PLUMB_RINGS", seed % 2 ? "1" : "2")
                        .set("PLUMB_RING_BYTES", "1K")
                        .set("PLUMB_INBOX_SLOTS", seed % 3 ? "256" : "3")
                        .set("PLUMB_CELL_BYTES", seed < 4 ? "64K" : "0"));
    std::mt19937 random(seed);
    int rings_lost = 0;
    for (int turn = 0; turn < 12000; ++turn) {
      // The busy sender changes now and then.
      const int from = 1 + (turn / 1000 + (random() % 300 == 0 ? 1 : 0)) % (size - 1);
      node[from].try_send(0, random() % 20 == 0 ? random() % 32769 : random() % 200);
      const int poller = random() % 2 ? 0 : static_cast<int>(random() % size);
      const bool had_ring = poller != 0 && node[poller].has_ring_to(0);
      node[poller].poll();
      rings_lost += had_ring && !node[poller].has_ring_to(0) ? 1 : 0;
    }
    node.settle();
    EXPECT_GE(rings_lost, 3) << seed;
    for (int from = 1; from < size; ++from)
      EXPECT_EQ(node[0].received_from(from), node[from].sent_to(0)) << seed;
  }
}

TEST(SharedMemory, BusyRingsAreNotTakenByNewcomers) {
  constexpr int size = 24;
  Node node(size);
  std::vector<bool> had_ring(size);
  for (int round = 0; round < 500; ++round) {
    for (int from = 1; from < size; ++from) {
      ASSERT_TRUE(node[from].try_send(0, 8));
      ASSERT_TRUE(node[from].has_ring_to(0) || !had_ring[from]) << round;
      had_ring[from] = node[from].has_ring_to(0);
    }
    node.settle();
  }
  EXPECT_EQ(std::count(had_ring.begin(), had_ring.end(), true), 8);
}

TEST(SharedMemory, SlowReceiversDoNotKeepASenderFromAnother) {
  constexpr int size = 12;
  Node node(size);
  // Each of the first gets its share of the pool and its own spare cells, and the later only those.
  EXPECT_EQ(node[0].flood(1, 16 << 10), 8);
  for (int to = 2; to < size - 1; ++to) EXPECT_EQ(node[0].flood(to, 16 << 10), to <= 4 ? 8 : 4);
  for (int round = 0; round < 100; ++round) {
    ASSERT_TRUE(node[0].try_send(size - 1, 32 << 10));
    node[size - 1].poll();
  }
  node.settle();
  EXPECT_EQ(node[0].flood(size - 1, 16 << 10), 8);
}

TEST(SharedMemory, ASenderThatStopsInASlotHoldsUpNoOther) {
  Node node(10, Settings().set("PLUMB_INBOX_SLOTS", "2").set("PLUMB_RINGS", "0"));
  ASSERT_NE(InboxWriter(node[1].arena(), 0).claim(), nullptr);
  for (int round = 0; round < 100; ++round) {
    ASSERT_EQ(node[2].flood(0, 8), 1);
    node[0].poll();
  }
  EXPECT_EQ(node[0].received_from(2), 100);
}

TEST(SharedMemory, AReceiverThatMakesRoomWakesTheSenderThatFoundNone) {
  Node node(10, Settings().set("PLUMB_RINGS", "0"));
  node[1].flood(0, 8);
  std::atomic<uint32_t>& armed = node[1].arena().mailbox(1).doorbell.armed;
  armed = 1;
  node[0].poll();
  EXPECT_EQ(armed, 0);
}

TEST(SharedMemory, RanksThatWouldLayItOutDifferentlyAreRefused) {
  Node node(2);
  EXPECT_THROW(NodeRank(Settings().set("PLUMB_CELL_BYTES", "1K"), node.memory, 1, 2), Error);
}

}  // namespace
}  // namespace plumb::test
