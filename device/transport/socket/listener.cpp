#include "device/transport/socket/listener.hpp"

// With its definitions: Clang cannot link to the format_to in a libfmt that GCC built.
#include <fmt/format.h>

#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <memory>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb {
namespace {

template <class T>
void randomize(T& value) {
  if (TEMP_FAILURE_RETRY(getrandom(&value, sizeof value, 0)) != sizeof value)
    fail_with_errno("cannot get random bytes for a token");
}

uint64_t own_host() {
  char identity[512] = {};
  const FileDescriptor boot(open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC));
  if (!boot || read(boot.get(), identity, sizeof identity - 1) <= 0)
    gethostname(identity, sizeof identity - 1);
  struct stat network = {};
  stat("/proc/self/ns/net", &network);
  return std::hash<std::string_view>()(identity) ^ network.st_ino;
}

struct Interface {
  std::string name;
  uint32_t address;
  uint32_t mask;
  bool loopback;
};

uint32_t ipv4_of(const sockaddr* address) {
  return reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr;
}

std::string dotted(uint32_t address) {
  char text[INET_ADDRSTRLEN];
  return inet_ntop(AF_INET, &address, text, sizeof text);
}

// Loopback last.
std::vector<Interface> own_interfaces() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) fail_with_errno("cannot list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  std::vector<Interface> found;
  for (const ifaddrs* entry = first; entry; entry = entry->ifa_next)
    if (entry->ifa_addr && entry->ifa_addr->sa_family == AF_INET && (entry->ifa_flags & IFF_UP))
      found.push_back({entry->ifa_name, ipv4_of(entry->ifa_addr), ipv4_of(entry->ifa_netmask),
                       (entry->ifa_flags & IFF_LOOPBACK) != 0});
  std::stable_partition(found.begin(), found.end(),
                        [](const Interface& one) { return !one.loopback; });
  return found;
}

// One on a network that this host is on, if there is one. Another host's address that is also one
// of this host's, as a container bridge's often is, leads nowhere.
uint32_t choose_ipv4(const SocketAddress& address) {
  if (address.tcp_port == 0) return 0;
  if (address.host == own_host()) return address.ipv4[0];
  const std::vector<Interface> interfaces = own_interfaces();
  uint32_t routed = 0;
  for (const uint32_t candidate : address.ipv4) {
    bool own = candidate == 0, adjacent = false;
    for (const Interface& interface : interfaces) {
      own |= interface.address == candidate;
      adjacent |= ((interface.address ^ candidate) & interface.mask) == 0;
    }
    if (!own && adjacent) return candidate;
    if (!own && routed == 0) routed = candidate;
  }
  return routed;
}

bool has_unix_route(const SocketAddress& address) {
  return address.unix_name != 0 && address.host == own_host();
}

FileDescriptor open_socket(int family) {
  FileDescriptor opened(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!opened) fail_with_errno("cannot open a socket");
  if (family != AF_INET) return opened;
  // A host that never answers, or falls silent, is given up within a minute. Accepted sockets
  // inherit these.
  const auto set = [&](int level, int option, int value) {
    setsockopt(opened.get(), level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(IPPROTO_TCP, TCP_SYNCNT, 4);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 20);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set(IPPROTO_TCP, TCP_KEEPCNT, 4);
  return opened;
}

// Calls `connect` or `bind`.
using Attach = int (*)(int, const sockaddr*, socklen_t);

int attach_unix(Attach attach, const FileDescriptor& socket, uint64_t name) {
  sockaddr_un address{AF_UNIX};
  const char* end = fmt::format_to(address.sun_path + 1, "plumb-{:016x}", name);
  return attach(socket.get(), reinterpret_cast<sockaddr*>(&address),
                end - reinterpret_cast<char*>(&address));
}

int attach_tcp(Attach attach, const FileDescriptor& socket, uint32_t ipv4, uint32_t port) {
  sockaddr_in address{AF_INET, htons(port), {ipv4}};
  return attach(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address);
}

}  // namespace

std::string SocketAddress::to_hex() const {
  std::string text;
  for (size_t index = 0; index < sizeof *this; ++index)
    text += fmt::format("{:02x}", reinterpret_cast<const uint8_t*>(this)[index]);
  return text;
}

std::optional<SocketAddress> SocketAddress::from_hex(std::string_view text) {
  SocketAddress address;
  if (text.size() != 2 * sizeof address) return std::nullopt;
  for (size_t index = 0; index < sizeof address; ++index) {
    const char* digits = &text[2 * index];
    if (std::from_chars(digits, digits + 2, reinterpret_cast<uint8_t*>(&address)[index], 16).ptr !=
        digits + 2)
      return std::nullopt;
  }
  if (address.tcp_port > UINT16_MAX) return std::nullopt;
  return address;
}

std::string SocketAddress::route() const {
  if (has_unix_route(*this)) return "on this host";
  if (const uint32_t chosen = choose_ipv4(*this))
    return fmt::format("at {}:{}", dotted(chosen), tcp_port);
  return "on another host, which must set PLUMB_CONNECT_ADDRESS to be reached";
}

FileDescriptor dial(const SocketAddress& address) {
  if (has_unix_route(address)) {
    FileDescriptor socket = open_socket(AF_UNIX);
    return attach_unix(::connect, socket, address.unix_name) == 0 ? std::move(socket)
                                                                  : FileDescriptor();
  }
  const uint32_t ipv4 = choose_ipv4(address);
  if (ipv4 == 0) return {};
  FileDescriptor socket = open_socket(AF_INET);
  if (attach_tcp(::connect, socket, ipv4, address.tcp_port) != 0 && errno != EINPROGRESS) return {};
  return socket;
}

Listener::Listener(const std::string& interface) {
  address_.host = own_host();
  randomize(address_.token);
  if (!interface.empty()) {
    listen_on_tcp(interface);
    return;
  }
  randomize(address_.unix_name);
  address_.unix_name |= 1;
  FileDescriptor socket = open_socket(AF_UNIX);
  if (attach_unix(::bind, socket, address_.unix_name) != 0 || listen(socket.get(), SOMAXCONN) != 0)
    fail_with_errno("cannot listen on a Unix socket");
  sockets_.push_back(std::move(socket));
}

void Listener::open_to_other_hosts() {
  if (address_.tcp_port == 0) listen_on_tcp("any");
}

void Listener::listen_on_tcp(const std::string& interface) {
  const bool any = interface == "any";
  size_t count = 0;
  for (const Interface& candidate : own_interfaces())
    if (count < (any ? address_.ipv4.size() : 1) &&
        (any || interface == candidate.name || interface == dotted(candidate.address)))
      address_.ipv4[count++] = candidate.address;
  if (count == 0)
    fail(Fault::setting,
         "this host has no IPv4 interface or address \"{}\"; see PLUMB_CONNECT_ADDRESS",
         printable(interface));

  FileDescriptor socket = open_socket(AF_INET);
  sockaddr_in bound{};
  socklen_t length = sizeof bound;
  if (attach_tcp(::bind, socket, any ? INADDR_ANY : address_.ipv4[0], 0) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0 ||
      getsockname(socket.get(), reinterpret_cast<sockaddr*>(&bound), &length) != 0)
    fail_with_errno("cannot listen on a TCP socket");
  sockets_.push_back(std::move(socket));
  address_.tcp_port = ntohs(bound.sin_port);
}

FileDescriptor Listener::accept() const {
  for (const FileDescriptor& socket : sockets_) {
    FileDescriptor accepted(accept4(socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (accepted) return accepted;
    if (errno == EMFILE || errno == ENFILE)
      fail_with_errno("cannot accept another job's connection");
  }
  return {};
}

}  // namespace plumb
