#pragma once

#include <array>

#include "device/core/error.hpp"
#include "device/transport/ofi/reads.hpp"
#include "device/transport/ofi/slots.hpp"

// This folder is the module plumb_ofi.so: the transport between a job's nodes, over libfabric.
namespace plumb::ofi {

// Frames in and out of one endpoint, and the watch over the peers. Calls must not overlap, but for
// those that a sink makes.
//
// Every rank sends a heartbeat to each peer that it has had nothing else to say to, whether or not
// the application is inside MPI. Silence thus means that the peer or the way to it is gone.
class Engine {
 public:
  // Collective over the job.
  Engine(const Settings& settings, Bootstrap& bootstrap, Ledger& ledger, int shard);
  ~Engine() { endpoint_.stop(); }

  Endpoint& endpoint() { return endpoint_; }
  const Endpoint& endpoint() const { return endpoint_; }
  Peer& peer(int rank) { return peers_[rank]; }

  bool try_send(Peer& peer, const Header& header, const Buffer& payload);
  // False if the read cannot start.
  bool read(Peer& peer, const RemoteBuffer& from, std::span<std::byte> into, uint64_t token);

  // One round; true if anything happened. With no sink, what arrives is held for a later round.
  bool advance(PacketSink* sink);
  // Takes in and holds what has piled up, sends heartbeats, and looks for silent peers. Call it
  // several times a second.
  void keep_alive();

  // Whether something waits for the provider.
  bool busy() const { return !sends_.all_free() || reads_.any_unfinished() || !owed_.empty(); }
  // Why the job cannot go on, or empty.
  const std::string& failure() const { return failure_; }
  Fault fault() const { return fault_; }
  void note_failure(Fault fault, std::string message);
  // From now on peers may close their connections.
  void expect_departures() { leaving_ = true; }

 private:
  bool transmit(Peer& peer, FrameKind kind, const Header* header, const Buffer& payload);
  void owe_heartbeat(Peer& peer);
  void send_heartbeats();
  void post_receives();
  void post_reads();

  void complete(const Completion& completion, PacketSink* sink);
  void arrive(std::span<const std::byte> bytes, PacketSink* sink);
  void deliver(Peer& peer, const Packet& packet, PacketSink& sink);
  bool deliver_held(PacketSink& sink);
  void refuse(Verdict verdict);

  void check_peers(int64_t elapsed);
  std::string describe_device() const;
  void lose(const Peer& peer, ssize_t error);

  Bootstrap& bootstrap_;
  int rank_;
  int64_t timeout_nanoseconds_;
  Endpoint endpoint_;
  Slots sends_;
  Slots receives_;  // the free ones are those not posted
  Reads reads_;
  Peers peers_;

  std::array<Completion, Endpoint::batch> completions_;
  size_t completion_count_ = 0;
  size_t next_completion_ = 0;
  std::vector<Peer*> holding_;
  std::vector<Peer*> owed_;
  int64_t last_check_;
  uint32_t verdicts_told_ = 0;
  bool leaving_ = false;
  Fault fault_ = Fault::internal;
  std::string failure_;
};

}  // namespace plumb::ofi
