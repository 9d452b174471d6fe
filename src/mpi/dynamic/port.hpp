#pragma once

#include <list>

#include "device/core/ref.hpp"
#include "device/transport/socket/listener.hpp"
#include "device/transport/socket/stream.hpp"

namespace plumb::mpi {

// Where the leaders of two groups meet. Its name is "plumb:1:" and its address, token included.
//
// The caller sends the token, the owner answers when it accepts, and the caller confirms. So
// a caller that has given up is passed over, and is never taken for one that is there.
class Port : public Counted {
 public:
  // It can be reached from other hosts if that is asked for here or by PLUMB_CONNECT_ADDRESS, or
  // if the job spans hosts.
  explicit Port(bool from_other_hosts = false);

  std::string name() const;
  // Raises MPI_ERR_PORT after `seconds`, unless that is 0, and when the port is closed.
  Stream accept(int64_t seconds);
  void close() { closed_ = true; }

 private:
  std::optional<Stream> next_caller();

  Listener listener_;
  // Those that have not sent the token yet, oldest first.
  std::list<Stream> callers_;
  bool closed_ = false;
};

// Raises MPI_ERR_PORT for a port that is malformed, closed, refuses or takes over `seconds`.
Stream call_port(std::string_view name, int64_t seconds);

// Sends one message and receives one, driving progress. Raises MPI_ERR_PORT if the peer goes.
std::string exchange_over(Stream& stream, const std::string& mine);

// Drives progress, and then rests until the descriptor has one of `events`, for a moment at most.
void await_descriptor(int descriptor, int events);

}  // namespace plumb::mpi
