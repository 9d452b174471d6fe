#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/core/error.hpp"
#include "device/platform/shared_mapping.hpp"

// How ranks talk to plumbrun. The socket has an abstract address, so it is found again behind a
// wrapper that closes descriptors, and leaves no file. Both ends refuse any other user.
//
//   join VERSION JOB RANK   welcome ID SIZE APPLICATION UNIVERSE OVERSUBSCRIBED PORT, or `taken`
//   await                   yes once all ranks have joined, or no once one has ended without
//   arena BYTES             yes, with the node's shared memory; on the channel that joined
//   active 0|1, status N, abort N          no answer; on the channel that joined
//   spawn PORT FOLDER {COUNT FOLDER N ARGUMENT... N VARIABLE...}...     yes
//   publish NAME PORT, unpublish NAME, lookup NAME                      yes [PORT], or no
//
// Any request may be answered with `error TEXT`.
namespace plumb {

constexpr int control_version = 2;

// A list of words, written at the back and read from the front.
class ControlMessage {
 public:
  ControlMessage() = default;
  explicit ControlMessage(std::string_view verb) { add(verb); }

  ControlMessage& add(std::string_view word);
  ControlMessage& add(int64_t number) { return add(std::to_string(number)); }
  ControlMessage& add(const std::vector<std::string>& words);

  // Each throws Fault::protocol if the message does not go on that way.
  std::string word();
  int64_t number();
  std::vector<std::string> words();
  bool exhausted() const { return cursor_ == bytes_.size(); }

  bool operator==(const ControlMessage& other) const { return bytes_ == other.bytes_; }

  // What came with a received message. Throws Fault::exhausted if there was no room for it.
  SharedMemory take_memory();

 private:
  friend class ControlChannel;
  std::string bytes_;
  size_t cursor_ = 0;
  SharedMemory memory_;
};

class ControlChannel {
 public:
  explicit ControlChannel(FileDescriptor socket) : socket_(std::move(socket)) {}
  // Throws Fault::unreachable unless a process of this user listens at `address`.
  static ControlChannel connect(const std::string& address, std::string_view whom = "plumbrun",
                                Fault fault = Fault::unavailable);

  // False if the other end has gone. Throws Fault::exhausted for a message that is too long.
  bool send(const ControlMessage& message, const SharedMemory& memory = {});
  // Blocks. Empty once the other end has gone.
  std::optional<ControlMessage> receive();
  // Whether receive would return at once.
  bool ready() const;

  // The process at the other end (0 if this PID namespace has no number for it), or nothing if it
  // is another user's.
  std::optional<pid_t> trusted_peer() const;
  int descriptor() const { return socket_.get(); }

 private:
  FileDescriptor socket_;
};

// A socket that listens at a new address, and never blocks in accept.
FileDescriptor listen_for_ranks();
std::string address_of_listener(const FileDescriptor& listener);

// Random and never 0.
uint32_t fresh_job_id();

}  // namespace plumb
