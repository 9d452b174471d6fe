#pragma once

#include <list>

#include "device/transport/ofi/peers.hpp"

namespace plumb::ofi {

// Reads of peers' memory. Each goes a piece at a time, and only a few at once, so that a heartbeat
// never queues behind gigabytes.
class Reads {
 public:
  struct Read : Operation {
    Peer* peer;
    RemoteBuffer from;
    std::span<std::byte> rest;
    std::unique_ptr<Region> region;
    uint64_t token;
    bool piece_is_writable = false;
  };

  explicit Reads(Endpoint& endpoint) : endpoint_(endpoint) {}

  // False if the memory cannot be registered.
  bool add(Peer& peer, const RemoteBuffer& from, std::span<std::byte> into, uint64_t token);
  // Posts what waits. Returns 0, or an error and the peer that it concerns.
  std::pair<ssize_t, Peer*> post();
  void piece_arrived(Read& read);
  // Tells the sink of the reads that have ended. Only this and `add` touch the ledger.
  bool report(PacketSink& sink);

  bool any_waiting() const { return !waiting_.empty(); }
  bool any_unfinished() const { return !waiting_.empty() || !posted_.empty(); }

 private:
  size_t piece_of(const Read& read) const;

  Endpoint& endpoint_;
  std::list<Read> waiting_;
  std::list<Read> posted_;
  std::list<Read> ended_;
};

}  // namespace plumb::ofi
