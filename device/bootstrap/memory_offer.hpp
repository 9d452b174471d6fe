#pragma once

#include "device/bootstrap/local_channel.hpp"

namespace plumb {

// Hands shared memory to other processes of this user on this node, as descriptors over a socket
// with a random address. No process number or path is involved, so it works across PID, user and
// mount namespaces, and leaves no file.
class MemoryOffer {
 public:
  MemoryOffer();

  // What a process needs for `claim_memory`: the socket's address and a secret. The secret keeps
  // out other users where a user namespace makes all users look alike.
  const std::string& ticket() const { return ticket_; }
  static constexpr size_t longest_ticket = 63;

  // Answers the claims that have come, having waited up to so long for one.
  void serve(const SharedMemory& memory, int milliseconds);
  // Makes a node's arena, and blocks until so many other ranks have it.
  SharedMapping serve_arena(size_t bytes, int claims);
  int served() const { return served_; }

 private:
  FileDescriptor listener_;
  std::string ticket_;
  // Those that have connected, and have yet to show their ticket.
  std::vector<ControlChannel> callers_;
  int served_ = 0;
};

// Blocks until the offer is served. Throws Fault::unreachable if its owner has gone.
SharedMemory claim_memory(const std::string& ticket);

}  // namespace plumb
