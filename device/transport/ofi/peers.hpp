#pragma once

#include "device/bootstrap/bootstrap.hpp"
#include "device/transport/ofi/endpoint.hpp"
#include "device/transport/ofi/stream.hpp"

namespace plumb::ofi {

struct Peer {
  int rank = 0;
  fi_addr_t address = FI_ADDR_NOTAVAIL;
  // What it expects in FrameHeader::job.
  uint64_t job = 0;
  Stream stream;
  int sends_in_flight = 0;
  // Whether it is in the lists of peers with held packets, and of those owed a heartbeat.
  bool holding = false;
  bool owed = false;
  bool has_answered = false;
  // Since the last check of the peers.
  bool heard = false;
  bool spoken_to = false;
  int64_t silent_nanoseconds = 0;
};

// The ranks that this one has exchanged frames with. A peer's address is fetched on first use.
class Peers {
 public:
  // Publishes the endpoint's address. Collective over the job.
  Peers(Bootstrap& bootstrap, Endpoint& endpoint, int shard);

  const Addressee& self() const { return self_; }
  Peer& operator[](int rank) {
    const auto found = peers_.find(rank);
    return found != peers_.end() ? found->second : add(rank);
  }
  auto begin() { return peers_.begin(); }
  auto end() { return peers_.end(); }

  // Such as "rank 3 on host node2".
  std::string describe(int rank) const;

 private:
  Peer& add(int rank);

  Bootstrap& bootstrap_;
  Endpoint& endpoint_;
  std::string key_;
  Addressee self_;
  std::unordered_map<int, Peer> peers_;
};

// What a rank publishes for each shard, followed by its provider's name, a zero and its address.
struct Card {
  uint64_t version = protocol_version;
  uint64_t job = 0;
};

}  // namespace plumb::ofi
