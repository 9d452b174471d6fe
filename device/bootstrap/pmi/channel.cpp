#include "device/bootstrap/pmi/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "device/bootstrap/orphan.hpp"
#include "device/core/error.hpp"
#include "device/platform/background_thread.hpp"
#include "device/platform/clock.hpp"

namespace plumb::pmi {
namespace {

// A launcher may take any time to answer, but once it has begun, the rest is on its way.
constexpr int rest_of_reply_milliseconds = 5000;
// A flag that means nothing to a socket, and that all who share one can see.
constexpr int in_use_mark = O_APPEND;

bool wait_for(int descriptor, short events, int milliseconds) {
  pollfd watched{descriptor, events, 0};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, milliseconds)) > 0;
}

}  // namespace

bool Channel::is_usable(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) &&
         !wait_for(descriptor, POLLRDHUP, 0);
}

bool Channel::is_in_use(int descriptor) {
  const int flags = fcntl(descriptor, F_GETFL);
  return flags >= 0 && (flags & in_use_mark) != 0;
}

Channel::Channel(int descriptor, int version) : descriptor_(descriptor) {
  // A program that this one starts must not speak for it.
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | in_use_mark);
  const Message reply =
      ask(fmt::format("cmd=init pmi_version={} pmi_subversion={}\n", version, version == 1 ? 1 : 0),
          "response_to_init");
  const int64_t offered = reply.find("pmi_version") ? reply.number("pmi_version") : version;
  if (reply.is_refusal() || offered < 1 || offered > version)
    fail(Fault::unavailable, "the launcher does not speak version {} of PMI: it says {}", version,
         excerpt(encode(reply, 1)));
  version_ = static_cast<int>(offered);
}

pid_t Channel::launcher() const {
  ucred peer{};
  socklen_t length = sizeof peer;
  return getsockopt(descriptor_, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 ? peer.pid : 0;
}

Message Channel::ask(std::string_view request, std::string_view expected, int patience_seconds) {
  std::unique_lock turn(turn_, std::defer_lock);
  if (patience_seconds == 0) turn.lock();
  for (int left = 100 * patience_seconds; !turn.owns_lock() && !turn.try_lock(); --left) {
    if (left == 0) fail(Fault::unavailable, "another thread is waiting for the launcher");
    sleep_for(10'000'000);
  }
  tell(request);
  Message reply = receive(expected);
  if (reply.text("cmd") != expected)
    fail(Fault::protocol, "the launcher's PMI reply is {}, where {} was due",
         excerpt(encode(reply, 1)), expected);
  return reply;
}

// A launcher that has gone shows when its reply is read.
void Channel::tell(std::string_view request) const noexcept {
  while (!request.empty() && wait_for(descriptor_, POLLOUT, -1)) {
    const ssize_t sent = send(descriptor_, request.data(), request.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR && errno != EAGAIN) return;
    if (sent > 0) request.remove_prefix(sent);
  }
}

Message Channel::receive(std::string_view expected) {
  for (;;) {
    if (std::optional<Message> reply = take_message(unread_, version_)) return std::move(*reply);
    char bytes[4096];
    const bool ready =
        wait_for(descriptor_, POLLIN, unread_.empty() ? -1 : rest_of_reply_milliseconds);
    const ssize_t length = ready ? recv(descriptor_, bytes, sizeof bytes, MSG_DONTWAIT) : 0;
    if (length > 0)
      unread_.append(bytes, length);
    else if (length < 0 && (errno == EINTR || errno == EAGAIN))
      continue;
    else if (unread_.empty())
      fail(Fault::unavailable, "the launcher closed its PMI socket where {} was due", expected);
    else
      fail(Fault::protocol, "the launcher's PMI reply {} is cut off", excerpt(unread_));
  }
}

// A signal for input, as plumbrun's ranks use, could not tell a reply from the end.
void Channel::watch(int rank) {
  stop_signal_ = FileDescriptor(eventfd(0, EFD_CLOEXEC));
  if (!stop_signal_) fail_with_errno("cannot watch the launcher");
  watcher_ = start_background_thread("plumb-launcher", [this, rank] {
    pollfd watched[] = {{stop_signal_.get(), POLLIN, 0}, {descriptor_, POLLRDHUP, 0}};
    TEMP_FAILURE_RETRY(poll(watched, 2, -1));
    // A thread that was reading a reply has more to say of it, and ends the process sooner.
    if (watched[0].revents == 0 && (watched[1].revents & (POLLRDHUP | POLLHUP)) != 0 &&
        !wait_for(stop_signal_.get(), POLLIN, 500))
      end_orphaned_rank(rank);
  });
}

void Channel::stop_watching() {
  if (!watcher_.joinable()) return;
  eventfd_write(stop_signal_.get(), 1);
  watcher_.join();
}

void Channel::hang_up() const {
  fcntl(descriptor_, F_SETFL, fcntl(descriptor_, F_GETFL) & ~in_use_mark);
  shutdown(descriptor_, SHUT_RDWR);
}

}  // namespace plumb::pmi
