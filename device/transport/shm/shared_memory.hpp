#pragma once

#include "device/transport/node_memory.hpp"
#include "device/transport/shm/inbox.hpp"
#include "device/transport/shm/node_heaps.hpp"
#include "device/transport/shm/payload_cells.hpp"

// This folder holds what lies in a node's shared memory: inboxes, rings, payload cells and the
// shared heaps.
namespace plumb {

// The `shm` transport, between the ranks of a node. Its memory, mappings and polling grow with the
// ranks, and never with their square.
//
// Packets go to the receiver's inbox, with long payloads in cells. A sender that sends a receiver
// many short ones earns one of the receiver's few rings, and from then on all its packets go there.
// A ring that has fallen idle is recalled when another sender wants one. The notices that open and
// close a ring pass through the inbox, behind and ahead of the pair's other packets, so order
// holds.
class SharedMemoryTransport final : public Transport {
 public:
  // `ranks` are the job's ranks on this node, in ascending order.
  SharedMemoryTransport(const Settings& settings, Bootstrap& bootstrap, std::vector<int> ranks);
  // For a further shard, once `principal` has been surveyed.
  SharedMemoryTransport(const Settings& settings, const SharedMemoryTransport& principal,
                        const Arena::Map& map);
  ~SharedMemoryTransport() override;

  std::string_view name() const override { return "shm"; }
  bool reaches(ProcessId process) const override;
  std::unique_ptr<Link> connect(ProcessId process) override;
  bool poll(PacketSink& sink) override;
  bool may_have_packets() const override;

  const std::vector<int>& ranks() const { return ranks_; }
  int own_place() const { return static_cast<int>(own_); }
  const Arena& arena() const { return arena_; }
  Doorbell& doorbell() { return arena_.mailbox(own_).doorbell; }
  Presence& presence() { return arena_.mailbox(own_).presence; }
  NodeMemory& node_memory() { return areas_; }
  NodeHeaps& heaps() { return heaps_; }

  // These two need every rank of the node to have been constructed. The first, on the first rank,
  // works out the arena's facts and the ranks' domains. The second tries a copy each way.
  void survey();
  bool probe_cross_process_copy();
  void allow_cross_process_copy();

 private:
  struct Peer;
  class PeerLink;
  class Areas final : public NodeMemory {
   public:
    explicit Areas(const SharedMemoryTransport& transport)
        : NodeMemory(transport.arena_.areas(), transport.arena_.area_bytes()),
          transport_(transport) {}
    void wake(ProcessId process) override;

   private:
    const SharedMemoryTransport& transport_;
  };

  size_t place_of(ProcessId process) const;
  Peer& peer_at(size_t place);

  bool send_to_ring(Peer& peer, const Header& header, const Buffer& payload);
  bool send_to_inbox(Peer& peer, const Header& header, const Buffer& payload);
  size_t fill_cells(Peer& peer, const Buffer& payload);
  bool ask_for_room(const Peer& peer);
  void open_ring(Peer& peer);

  [[gnu::noinline]] bool poll_fully(PacketSink& sink);
  void drain_inbox(PacketSink& sink);
  void drain_ring(Peer& peer, PacketSink& sink, bool wholly);
  void handle_notice(Peer& peer, const Header& notice, PacketSink& sink);
  void recall_idle_ring();
  void leave_recalled_rings();
  void wake_waiters();

  std::vector<int> ranks_;
  size_t own_;
  Arena arena_;
  InboxReader inbox_;
  PayloadCells cells_;
  Areas areas_{*this};
  // Only the principal transport has its own.
  std::unique_ptr<NodeHeaps> own_heaps_;
  NodeHeaps& heaps_;
  // By place on the node; made on first contact.
  std::vector<std::unique_ptr<Peer>> peers_;
  // Those that write to one of this rank's rings.
  std::vector<Peer*> ring_writers_;
  // Those that have asked this rank to leave their rings.
  std::vector<Peer*> recallers_;
  size_t packets_until_review_ = 0;
  bool wants_copies_;
  bool copies_allowed_ = false;
  uint64_t probe_word_ = 0;
};

}  // namespace plumb
