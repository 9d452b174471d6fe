// The program that a failing rank starts: plumb-reporter SOCKET RANKS MILLISECONDS. It hears the
// node's failing ranks until all RANKS have spoken or none has for MILLISECONDS, and prints.

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>
#include <list>
#include <set>

#include "device/platform/clock.hpp"
#include "device/platform/file_descriptor.hpp"
#include "src/audit/failure/testimony.hpp"
#include "src/audit/report/failure_report.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

constexpr int64_t millisecond = 1'000'000;

// A rank that has connected.
struct FailingRank {
  void take_fields();
  void take(const testimony::Field& field, std::string text);
  void answer() const { send(socket.get(), &testimony::told, 1, MSG_NOSIGNAL); }

  FileDescriptor socket;
  std::string unread;
  RankFailure failure;
  bool has_finished = false;
  bool has_gone = false;
};

void FailingRank::take_fields() {
  char bytes[16 << 10];
  const ssize_t length = recv(socket.get(), bytes, sizeof bytes, 0);
  if (length <= 0) has_finished = has_gone = true;
  unread.append(bytes, std::max<ssize_t>(length, 0));
  for (testimony::Field field{}; unread.size() >= sizeof field;) {
    std::memcpy(&field, unread.data(), sizeof field);
    if (unread.size() - sizeof field < field.length) return;
    take(field, unread.substr(sizeof field, field.length));
    unread.erase(0, sizeof field + field.length);
  }
}

void FailingRank::take(const testimony::Field& field, std::string text) {
  if (field.kind == testimony::failure) failure = {static_cast<int>(field.number), text};
  if (field.kind == testimony::side) failure.sides.push_back({.detail = text});
  if (field.kind == testimony::end) has_finished = true;
  if (failure.sides.empty()) return;
  Stack& stack = failure.sides.back().stack;
  if (field.kind == testimony::call) failure.sides.back().call = text;
  if (char path[PATH_MAX]; field.kind == testimony::frame)
    stack.push_back(
        {realpath(text.c_str(), path) ? path : text, "", static_cast<uint64_t>(field.number)});
  if (field.kind == testimony::python_frame)
    stack.push_back({std::string(python_module), "", 0, "", text, static_cast<int>(field.number)});
  if (field.kind == testimony::build_id && !stack.empty()) stack.back().build_id = text;
  if (field.kind == testimony::function && !stack.empty()) stack.back().function = text;
}

// A rank's own stack comes as it was taken, with Python's frames last.
void trim_own_stack(RankFailure& failure) {
  if (failure.sides.empty() || !failure.sides[0].call.empty()) return;
  Stack& stack = failure.sides[0].stack;
  const auto python = std::ranges::find_if(stack, &Frame::is_python);
  stack = application_stack({stack.begin(), python}, {python, stack.end()});
}

class Reporter {
 public:
  explicit Reporter(int listener) : listener_(listener) {
    sigset_t endings;
    sigemptyset(&endings);
    for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&endings, number);
    signals_ = FileDescriptor(signalfd(-1, &endings, 0));
  }

  void hear(size_t ranks, int64_t patience) {
    // For a rank that has begun to speak, and for a stream of late ones.
    constexpr int64_t grace = 3000 * millisecond;
    const int64_t end = now_nanoseconds() + patience + grace;
    for (;;) {
      std::set<int> heard;
      for (const FailingRank& caller : failing_)
        if (caller.has_finished) heard.insert(caller.failure.rank);
      const bool is_quiet =
          !failing_.empty() && std::ranges::all_of(failing_, &FailingRank::has_finished);
      if (is_quiet && heard.size() >= ranks) return;
      const int64_t left = end - now_nanoseconds();
      if (!poll_once(is_ending_ ? 0 : is_quiet ? std::min(left, patience) : left)) return;
    }
  }

  // The first rank's end gives the job its status, so those that failed otherwise wait for that.
  void print_and_answer() {
    std::erase_if(failing_,
                  [](const FailingRank& caller) { return caller.failure.message.empty(); });
    if (failing_.empty()) return;
    for (FailingRank& caller : failing_) {
      trim_own_stack(caller.failure);
      printed_.push_back(caller.failure);
    }
    add_sources(printed_);
    print_report(failure_report(printed_));
    size_t index = 0;
    for (const FailingRank& caller : failing_) {
      const RankFailure& failure = printed_[index++];
      if (failure.is_like(printed_[0]) && failure.message == printed_[0].message) caller.answer();
    }
    const int64_t end = now_nanoseconds() + 1000 * millisecond;
    while (!failing_.front().has_gone && !is_ending_ && poll_once(end - now_nanoseconds())) {
    }
    // Those that came too late say their own message.
    index = 0;
    for (const FailingRank& caller : failing_)
      if (index++ < printed_.size()) caller.answer();
  }

 private:
  // False if nothing happened in that time.
  bool poll_once(int64_t nanoseconds) {
    std::vector<pollfd> watched{{listener_, POLLIN, 0},
                                {is_ending_ ? -1 : signals_.get(), POLLIN, 0}};
    for (const FailingRank& caller : failing_)
      watched.push_back({caller.has_gone ? -1 : caller.socket.get(), POLLIN, 0});
    if (nanoseconds < 0 || poll(watched.data(), watched.size(), nanoseconds / millisecond) <= 0)
      return false;
    size_t index = 2;
    for (FailingRank& caller : failing_)
      if (watched[index++].revents != 0) caller.take_fields();
    is_ending_ |= watched[1].revents != 0;
    return watched[0].revents == 0 || admit();
  }

  bool admit() {
    FileDescriptor socket(accept(listener_, nullptr, nullptr));
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
    if (peer.uid == geteuid()) failing_.push_back({std::move(socket)});
    return true;
  }

  int listener_;
  FileDescriptor signals_;
  bool is_ending_ = false;
  std::list<FailingRank> failing_;
  std::vector<RankFailure> printed_;
};

}  // namespace
}  // namespace plumb::audit

int main(int count, char** words) {
  if (count != 4) {
    plumb::audit::print_report("plumb-reporter is started by a rank that fails, not by hand\n");
    return 2;
  }
  plumb::audit::Reporter reporter(std::atoi(words[1]));
  reporter.hear(std::atoi(words[2]), std::atoi(words[3]) * plumb::audit::millisecond);
  reporter.print_and_answer();
}
