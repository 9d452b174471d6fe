#include "device/bootstrap/local_channel.hpp"

#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <charconv>
#include <cstring>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb {
namespace {

// One datagram, with room for the descriptors of shared memory.
struct ControlPacket {
  ControlPacket(const char* bytes, size_t length) : part{const_cast<char*>(bytes), length} {
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    header.msg_control = space;
    header.msg_controllen = sizeof space;
  }
  iovec part;
  alignas(cmsghdr) char space[CMSG_SPACE(most_memory_files * sizeof(int))] = {};
  msghdr header{};
};

struct AbstractAddress {
  explicit AbstractAddress(std::string_view name) {
    address.sun_family = AF_UNIX;
    length = offsetof(sockaddr_un, sun_path) + 1 +
             name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&address); }
  sockaddr_un address{};
  socklen_t length;
};

FileDescriptor open_control_socket(int flags) {
  FileDescriptor result(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0));
  if (!result) fail_with_errno("cannot open a local socket");
  return result;
}

}  // namespace

ControlMessage& ControlMessage::add(std::string_view word) {
  bytes_ += word.substr(0, word.find('\0'));
  bytes_ += '\0';
  return *this;
}

ControlMessage& ControlMessage::add(const std::vector<std::string>& words) {
  add(static_cast<int64_t>(words.size()));
  for (const std::string& word : words) add(word);
  return *this;
}

std::string ControlMessage::word() {
  const size_t end = bytes_.find('\0', cursor_);
  if (end == std::string::npos) fail(Fault::protocol, "a control message is cut short");
  const size_t start = std::exchange(cursor_, end + 1);
  return bytes_.substr(start, end - start);
}

int64_t ControlMessage::number() {
  const std::string text = word();
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *end != '\0')
    fail(Fault::protocol, "a control message has '{}' where a number belongs", printable(text));
  return value;
}

std::vector<std::string> ControlMessage::words() {
  std::vector<std::string> result;
  for (int64_t left = number(); left > 0; --left) result.push_back(word());
  return result;
}

SharedMemory ControlMessage::take_memory() {
  if (memory_.empty()) fail(Fault::exhausted, "no file descriptor is free for shared memory");
  return std::move(memory_);
}

ControlChannel ControlChannel::connect(const std::string& address, std::string_view whom,
                                       Fault fault) {
  ControlChannel channel(open_control_socket(0));
  AbstractAddress target(address);
  if (TEMP_FAILURE_RETRY(::connect(channel.descriptor(), target.get(), target.length)) != 0)
    fail(fault,
         "cannot reach {} at '{}' ({}): it has ended, or this process is in another network "
         "namespace",
         whom, printable(address), std::strerror(errno));
  if (!channel.trusted_peer())
    fail(Fault::unavailable, "{} at '{}' belongs to another user", whom, printable(address));
  return channel;
}

bool ControlChannel::send(const ControlMessage& message, const SharedMemory& memory) {
  ControlPacket packet(message.bytes_.data(), message.bytes_.size());
  const size_t bytes = memory.size() * sizeof(int);
  packet.header.msg_controllen = memory.empty() ? 0 : CMSG_SPACE(bytes);
  if (cmsghdr* rights = CMSG_FIRSTHDR(&packet.header)) {
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(bytes);
    for (size_t index = 0; index < memory.size(); ++index) {
      const int number = memory[index].get();
      std::memcpy(CMSG_DATA(rights) + index * sizeof number, &number, sizeof number);
    }
  }
  if (TEMP_FAILURE_RETRY(sendmsg(descriptor(), &packet.header, MSG_NOSIGNAL)) >= 0) return true;
  if (errno == EMSGSIZE)
    fail(Fault::exhausted, "a request of {} bytes is too long for plumbrun", message.bytes_.size());
  if (errno != EPIPE && errno != ECONNRESET) fail_with_errno("cannot send a control message");
  return false;
}

std::optional<ControlMessage> ControlChannel::receive() {
  const ssize_t length = TEMP_FAILURE_RETRY(recv(descriptor(), nullptr, 0, MSG_PEEK | MSG_TRUNC));
  if (length <= 0) return std::nullopt;
  ControlMessage message;
  message.bytes_.resize(length);
  ControlPacket packet(message.bytes_.data(), length);
  if (TEMP_FAILURE_RETRY(recvmsg(descriptor(), &packet.header, MSG_CMSG_CLOEXEC)) != length)
    return std::nullopt;
  const cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
  if (rights && rights->cmsg_type == SCM_RIGHTS) {
    for (size_t offset = 0; CMSG_LEN(offset) < rights->cmsg_len; offset += sizeof(int)) {
      int file = -1;
      std::memcpy(&file, CMSG_DATA(rights) + offset, sizeof file);
      message.memory_.emplace_back(file);
    }
  }
  if (packet.header.msg_flags & MSG_CTRUNC) message.memory_.clear();
  return message;
}

bool ControlChannel::ready() const {
  pollfd watch{descriptor(), POLLIN, 0};
  return poll(&watch, 1, 0) > 0;
}

std::optional<pid_t> ControlChannel::trusted_peer() const {
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 ||
      peer.uid != geteuid())
    return std::nullopt;
  return peer.pid;
}

FileDescriptor listen_for_ranks() {
  FileDescriptor listener = open_control_socket(SOCK_NONBLOCK);
  AbstractAddress address(fmt::format("plumb-{:08x}{:08x}", fresh_job_id(), fresh_job_id()));
  if (bind(listener.get(), address.get(), address.length) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0)
    fail_with_errno("cannot listen for ranks");
  return listener;
}

std::string address_of_listener(const FileDescriptor& listener) {
  AbstractAddress address("");
  address.length = sizeof address.address - 1;
  if (getsockname(listener.get(), address.get(), &address.length) != 0)
    fail_with_errno("cannot read the launcher's address");
  return address.address.sun_path + 1;
}

uint32_t fresh_job_id() {
  uint32_t id = 0;
  while (id == 0)
    if (TEMP_FAILURE_RETRY(getrandom(&id, sizeof id, 0)) < 0)
      fail_with_errno("cannot get random bytes");
  return id;
}

}  // namespace plumb
