#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "device/platform/file_descriptor.hpp"

namespace plumb {

// 128 random bits, which whoever connects must show first.
struct Token {
  std::array<uint64_t, 2> words{};
  // In constant time.
  bool matches(const Token& other) const {
    return ((words[0] ^ other.words[0]) | (words[1] ^ other.words[1])) == 0;
  }
};

// All that is needed to reach a listener. It has no padding, and may be sent as bytes.
struct SocketAddress {
  // Equal for processes that share a kernel and a network namespace.
  uint64_t host = 0;
  // Of an abstract Unix socket, or 0.
  uint64_t unix_name = 0;
  Token token;
  // In network order; unused entries are 0.
  std::array<uint32_t, 7> ipv4{};
  uint32_t tcp_port = 0;

  std::string to_hex() const;
  static std::optional<SocketAddress> from_hex(std::string_view text);
  // How `dial` would go, for an error message.
  std::string route() const;
};

// Starts to connect, and does not wait. Returns no socket if that fails at once.
FileDescriptor dial(const SocketAddress& address);

// Listens for streams. Unix sockets are abstract, so that a killed process leaves no file.
class Listener {
 public:
  // `interface` is as in PLUMB_CONNECT_ADDRESS. If it is empty, only this host can connect.
  explicit Listener(const std::string& interface);

  // Also listens on every interface, unless it has a TCP socket already.
  void open_to_other_hosts();
  const SocketAddress& address() const { return address_; }
  const std::vector<FileDescriptor>& sockets() const { return sockets_; }
  // No socket if nobody is waiting.
  FileDescriptor accept() const;

 private:
  void listen_on_tcp(const std::string& interface);

  SocketAddress address_;
  std::vector<FileDescriptor> sockets_;
};

}  // namespace plumb
