#include "src/tools/plumbrun/output.hpp"

#include <fcntl.h>
#include <pty.h>
#include <sys/stat.h>

#include <cerrno>
#include <climits>
#include <ctime>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "src/tools/redirect/refusal.hpp"

namespace plumb::launch {
namespace {

// Past this much unwritten output, a rank's writes wait.
constexpr size_t buffer_limit = 64 << 10;
// More than the kernel holds for a stream.
constexpr size_t drain_limit = 1 << 20;
// An unfinished line is taken for a prompt after this long.
constexpr int64_t prompt_delay = 50 * millisecond;
// How long an unfinished line keeps other streams waiting.
constexpr int64_t ownership_time = second;

// Both ends are -1 if the system has no terminal to spare.
void open_raw_terminal(int (&ends)[2]) {
  termios mode{};
  cfmakeraw(&mode);
  if (openpty(&ends[0], &ends[1], nullptr, &mode, nullptr) != 0) return;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
}

// As mpirun writes it.
std::string time_of_day() {
  const time_t now = time(nullptr);
  tm parts{};
  char text[64];
  return {text, strftime(text, sizeof text, "%a %b %e %T %Y", localtime_r(&now, &parts))};
}

}  // namespace

Sink::Sink(int descriptor) : descriptor_(descriptor) {
  struct stat status {};
  regular_file_ = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

FileDescriptor Sink::open_stream(Treatment treatment, bool terminal) {
  int ends[2] = {-1, -1};
  if (terminal) open_raw_terminal(ends);
  if (ends[0] < 0 && pipe2(ends, O_CLOEXEC) != 0) fail_with_errno("cannot open a rank's output");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  streams_.push_back({FileDescriptor(ends[0]), std::move(treatment)});
  return FileDescriptor(ends[1]);
}

void Sink::say(std::string text) {
  for (Stream& stream : streams_) read_from(stream, drain_limit);
  streams_.push_back({.held = std::move(text)});
}

void Sink::close_streams() {
  for (Stream& stream : streams_) {
    read_from(stream, stream.held.size() + drain_limit);
    stream.source = {};
  }
}

void Sink::prepare(Watch& watch) const {
  if (!queue_.empty()) watch.add(descriptor_, POLLOUT);
  for (const Stream& stream : streams_) {
    if (stream.source && stream.held.size() < buffer_limit) watch.add(stream.source.get(), POLLIN);
    if (queue_.size() >= buffer_limit || (stream.source && stream.held.empty())) continue;
    const bool due = !stream.source || &stream == owner_ || stream.held.size() >= buffer_limit ||
                     stream.held.find('\n') != std::string::npos;
    const int64_t turn = owner_ && owner_ != &stream ? owned_until_ : 0;
    watch.wake_at(std::max(turn, due ? 0 : stream.held_since + prompt_delay));
  }
}

void Sink::advance(const Watch& watch) {
  const int64_t now = now_nanoseconds();
  for (Stream& stream : streams_)
    if (stream.source && watch.fired(stream.source.get())) read_from(stream, buffer_limit);

  // All streams take their turn in the same round, so that a loud one cannot starve the rest.
  const bool room = queue_.size() < buffer_limit;
  if (!room) owned_until_ = now + ownership_time;
  for (Stream& stream : streams_)
    if (room && &stream == owner_) pass_on(stream, now);
  for (Stream& stream : streams_)
    if (room && (!owner_ || now >= owned_until_)) pass_on(stream, now);
  streams_.remove_if([&](const Stream& stream) {
    const bool finished = !stream.source && stream.held.empty();
    if (finished && &stream == owner_) owner_ = nullptr;
    return finished;
  });
  write_queue();
}

void Sink::read_from(Stream& stream, size_t limit) {
  char bytes[16 << 10];
  while (stream.source && stream.held.size() < limit) {
    const ssize_t length = read(stream.source.get(), bytes, sizeof bytes);
    if (length < 0 && errno == EAGAIN) return;
    if (length <= 0) {
      stream.source = {};
      return;
    }
    if (stream.held.empty()) stream.held_since = now_nanoseconds();
    stream.held.append(bytes, length);
  }
}

void Sink::pass_on(Stream& stream, int64_t now) {
  size_t length = stream.held.rfind('\n') + 1;
  const bool continuing = &stream == owner_;
  if (length == 0 && (continuing || !stream.source || stream.held.size() >= buffer_limit ||
                      now >= stream.held_since + prompt_delay))
    length = stream.held.size();
  if (length == 0) return;

  if (mid_line_ && !continuing) {
    queue_ += '\n';
    mid_line_ = false;
  }
  append(stream.treatment, {stream.held.data(), length});
  if (Sink* copy = stream.treatment.copy)
    copy->append(stream.treatment, {stream.held.data(), length});
  stream.held.erase(0, length);
  stream.held_since = now;
  owner_ = mid_line_ ? &stream : nullptr;
  // A long line that keeps coming keeps its turn. A row of progress dots does not.
  if (!continuing || length >= 512) owned_until_ = now + ownership_time;
}

void Sink::append(const Treatment& treatment, std::string_view text) {
  const std::string time = treatment.timestamps ? time_of_day() : "";
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    if (line.starts_with(bare::refusal_start) && std::exchange(last_refusal_, line) == line)
      continue;
    if (!mid_line_) queue_.append(time).append(treatment.tag);
    queue_ += line;
    mid_line_ = queue_.back() != '\n';
  }
}

void Sink::write_queue() {
  // The descriptor is shared with other processes, so it cannot be made non-blocking. But a pipe
  // that polls writable takes PIPE_BUF bytes at once, and keeps them apart from others' writes.
  std::string_view rest = queue_;
  while (!rest.empty() && !broken_) {
    pollfd writable{descriptor_, POLLOUT, 0};
    if (poll(&writable, 1, 0) <= 0) break;
    std::string_view piece = regular_file_ ? rest : rest.substr(0, PIPE_BUF);
    if (const size_t lines = piece.rfind('\n') + 1; lines != 0) piece = piece.substr(0, lines);
    const ssize_t written = write(descriptor_, piece.data(), piece.size());
    if (written < 0 && errno == EAGAIN) break;
    if (written < 0) {
      broken_ = true;
      error_ = errno;
    } else {
      rest.remove_prefix(written);
    }
  }
  queue_.erase(0, broken_ ? queue_.size() : queue_.size() - rest.size());
}

Output::Output() {
  struct stat out {};
  struct stat error {};
  sinks_.emplace_back(STDOUT_FILENO);
  if (fstat(STDOUT_FILENO, &out) != 0 || fstat(STDERR_FILENO, &error) != 0 ||
      out.st_dev != error.st_dev || out.st_ino != error.st_ino)
    sinks_.emplace_back(STDERR_FILENO);
  error_ = &sinks_.back();
}

Sink& Output::file(const std::string& path, bool append) {
  if (const auto found = files_.find(path); found != files_.end()) return *found->second;
  for (size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;)
    mkdir(path.substr(0, slash).c_str(), 0777);
  FileDescriptor file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (append ? 0 : O_TRUNC), 0666));
  if (!file) fail_with_errno("cannot write " + printable(path));
  return *(files_[path] = &sinks_.emplace_back(std::move(file)));
}

bool Output::idle() const {
  return std::ranges::all_of(sinks_, [](const Sink& sink) { return sink.idle(); });
}

void Output::say(std::string_view message) { error().say(fmt::format("plumbrun: {}\n", message)); }

}  // namespace plumb::launch
