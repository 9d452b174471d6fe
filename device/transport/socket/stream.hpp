#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "device/platform/file_descriptor.hpp"

namespace plumb {

// A non-blocking stream socket, with a buffer in each direction. No call waits.
class Stream {
 public:
  // With no socket, it has ended already.
  explicit Stream(FileDescriptor socket) : socket_(std::move(socket)) {}

  // Negative once it has ended.
  int descriptor() const { return socket_.get(); }

  // Room for so many more bytes of output, to be filled at once.
  std::span<std::byte> extend(size_t bytes);
  void write(const void* data, size_t bytes) { std::memcpy(extend(bytes).data(), data, bytes); }
  // Passes output to the kernel, and drops it if the peer has gone. True if any went.
  bool flush();
  bool has_output() const { return !output_.empty(); }
  bool is_broken() const { return broken_; }

  // Reads what has arrived, until `input` holds `limit` bytes. True if any came, or the end did.
  bool fill(size_t limit);
  std::span<const std::byte> input() const { return {input_.data() + read_, filled_ - read_}; }
  void consume(size_t bytes) { read_ += bytes; }
  // False if so many bytes have not arrived.
  template <class T>
  bool peek(T& value) const {
    if (input().size() >= sizeof value) std::memcpy(&value, input().data(), sizeof value);
    return input().size() >= sizeof value;
  }
  // No more input will come.
  bool has_ended() const { return ended_; }

 private:
  FileDescriptor socket_;
  std::vector<std::byte> output_;
  size_t written_ = 0;
  std::vector<std::byte> input_;
  size_t read_ = 0;
  size_t filled_ = 0;
  bool was_full_ = true;
  bool broken_ = !socket_;
  bool ended_ = !socket_;
};

}  // namespace plumb
