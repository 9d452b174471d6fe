#pragma once

#include <mutex>
#include <thread>

#include "device/bootstrap/pmi/wire.hpp"
#include "device/platform/file_descriptor.hpp"

namespace plumb::pmi {

// The socket that a launcher has left open for this rank. Threads take turns at it.
class Channel {
 public:
  // Borrows the descriptor, which a wrapper may have too, and agrees on the version.
  Channel(int descriptor, int version);
  ~Channel() { stop_watching(); }

  // Whether the descriptor is a socket that no earlier program has finished with.
  static bool is_usable(int descriptor);
  // Whether a program has begun with the socket, and has not finished. For a process that shares
  // it.
  static bool is_in_use(int descriptor);

  int version() const { return version_; }
  // The process that made the socket, or 0.
  pid_t launcher() const;

  // Throws Fault::protocol unless the reply's cmd is `expected`, and Fault::unavailable if the
  // launcher closes the socket or another thread keeps it for longer than `patience_seconds`.
  Message ask(std::string_view request, std::string_view expected, int patience_seconds = 0);
  // Waits neither for a reply nor for its turn.
  void tell(std::string_view request) const noexcept;

  // From now on the process ends if the launcher does.
  void watch(int rank);
  void stop_watching();
  // Lets no later program use the socket.
  void hang_up() const;

 private:
  Message receive(std::string_view expected);

  int descriptor_;
  int version_ = 1;
  std::mutex turn_;
  std::string unread_;
  FileDescriptor stop_signal_;
  std::thread watcher_;
};

}  // namespace plumb::pmi
