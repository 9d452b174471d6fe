#include "src/mpi/dynamic/port.hpp"

#include <poll.h>

#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

constexpr std::string_view port_prefix = "plumb:1:";
constexpr char port_answer = 'A';
constexpr size_t most_silent_callers = 64;
constexpr uint64_t longest_description = uint64_t{1} << 30;

class Deadline {
 public:
  // Never, for 0.
  explicit Deadline(int64_t seconds)
      : end_(seconds == 0 ? INT64_MAX : now_nanoseconds() + seconds * 1'000'000'000) {}
  bool has_passed() const { return now_nanoseconds() > end_; }

 private:
  int64_t end_;
};

// Sends all the output, and reads until the input holds `bytes`. False if that is not to be.
bool transfer(Stream& stream, size_t bytes, const Deadline& deadline) {
  for (;;) {
    while (stream.flush() || stream.fill(bytes)) {
    }
    const bool has_input = stream.input().size() >= bytes;
    if (has_input && !stream.has_output()) return true;
    if (stream.has_ended() || deadline.has_passed()) return false;
    await_descriptor(stream.descriptor(),
                     (has_input ? 0 : POLLIN) | (stream.has_output() ? POLLOUT : 0));
  }
}

bool hear_answer(Stream& stream, const Deadline& deadline) {
  char answer = 0;
  if (!transfer(stream, 1, deadline) || !stream.peek(answer)) return false;
  stream.consume(1);
  return answer == port_answer;
}

bool own_job_spans_hosts() {
  const Job& job = device().directory().own_job();
  return std::ssize(job.ranks_on(0)) < job.size();
}

}  // namespace

void await_descriptor(int descriptor, int events) {
  device().progress().advance_politely();
  pollfd event{descriptor, static_cast<short>(events)};
  // Other traffic is served between rests, so they are short; none is taken while there is some.
  const timespec rest{0, device().progress().advance() ? 0 : 1'000'000};
  const Unlocked unlocked(library().lock);
  ppoll(&event, 1, &rest, nullptr);
}

Port::Port(bool from_other_hosts) : listener_(runtime().settings.text("PLUMB_CONNECT_ADDRESS")) {
  if (from_other_hosts || own_job_spans_hosts()) listener_.open_to_other_hosts();
}

std::string Port::name() const { return std::string(port_prefix) + listener_.address().to_hex(); }

// Takes callers from the kernel's queue only until one has shown the token.
std::optional<Stream> Port::next_caller() {
  for (auto caller = callers_.begin();;) {
    if (caller == callers_.end()) {
      FileDescriptor socket = listener_.accept();
      if (!socket) return std::nullopt;
      if (callers_.size() == most_silent_callers) callers_.pop_front();
      caller = callers_.emplace(callers_.end(), std::move(socket));
    }
    Token token;
    caller->fill(sizeof token);
    if (!caller->peek(token) && !caller->has_ended()) {
      ++caller;
      continue;
    }
    Stream stream = std::move(*caller);
    caller = callers_.erase(caller);
    if (!token.matches(listener_.address().token)) continue;
    stream.consume(sizeof token);
    return stream;
  }
}

Stream Port::accept(int64_t seconds) {
  const Deadline deadline(seconds);
  while (!closed_) {
    while (std::optional<Stream> caller = next_caller()) {
      caller->write(&port_answer, 1);
      if (hear_answer(*caller, Deadline(runtime().settings.integer("PLUMB_CONNECT_SECONDS"))))
        return std::move(*caller);
    }
    if (deadline.has_passed()) raise(MPI_ERR_PORT, "nobody connected within {} s", seconds);
    await_descriptor(listener_.sockets().front().get(), POLLIN);
  }
  raise(MPI_ERR_PORT, "the port was closed before anybody connected");
}

Stream call_port(std::string_view name, int64_t seconds) {
  std::optional<SocketAddress> address;
  if (name.starts_with(port_prefix))
    address = SocketAddress::from_hex(name.substr(port_prefix.size()));
  // Only the start is shown: the rest could be most of a token.
  if (!address)
    raise(MPI_ERR_PORT,
          "port_name, which begins \"{}\", did not come from this version's MPI_Open_port",
          printable(name.substr(0, 24)));
  const Deadline deadline(seconds);
  Stream stream(dial(*address));
  stream.write(&address->token, sizeof address->token);
  if (hear_answer(stream, deadline)) {
    stream.write(&port_answer, 1);
    return stream;
  }
  if (deadline.has_passed())
    raise(MPI_ERR_PORT, "the port did not accept within {} s; see PLUMB_CONNECT_SECONDS", seconds);
  raise(MPI_ERR_PORT, "the port is closed, or refused the connection; it is {}", address->route());
}

std::string exchange_over(Stream& stream, const std::string& mine) {
  uint64_t length = mine.size();
  stream.write(&length, sizeof length);
  if (length != 0) stream.write(mine.data(), length);
  // Both ends write first, so each must read while it writes.
  while (!stream.peek(length) && !stream.has_ended())
    if (!stream.flush() && !stream.fill(sizeof length))
      await_descriptor(stream.descriptor(), POLLIN | (stream.has_output() ? POLLOUT : 0));
  if (length > longest_description || !transfer(stream, sizeof length + length, Deadline(0)))
    raise(MPI_ERR_PORT, "the other group went away while the two were connecting");
  std::string theirs(reinterpret_cast<const char*>(stream.input().data()) + sizeof length, length);
  stream.consume(sizeof length + length);
  return theirs;
}

}  // namespace plumb::mpi
