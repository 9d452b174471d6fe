#include "device/transport/socket/stream.hpp"

#include <sys/socket.h>
#include <valgrind/memcheck.h>

#include <algorithm>
#include <cerrno>

namespace plumb {

std::span<std::byte> Stream::extend(size_t bytes) {
  output_.resize(output_.size() + bytes);
  return std::span(output_).last(bytes);
}

bool Stream::flush() {
  const size_t before = written_;
  while (!broken_ && written_ < output_.size()) {
    const size_t left = output_.size() - written_;
    // Applications send their structures' padding.
    VALGRIND_MAKE_MEM_DEFINED(&output_[written_], left);
    const ssize_t sent = ::send(socket_.get(), &output_[written_], left, MSG_NOSIGNAL);
    if (sent >= 0)
      written_ += sent;
    else if (errno == EAGAIN)
      return written_ != before;
    else if (errno != EINTR)
      broken_ = true;
  }
  const bool had_output = has_output();
  output_.clear();
  written_ = 0;
  return had_output;
}

bool Stream::fill(size_t limit) {
  if (ended_ || input().size() >= limit) return false;
  if (read_ != 0) std::copy(input().begin(), input().end(), input_.begin());
  filled_ -= std::exchange(read_, 0);
  // The buffer grows only as data comes, so an idle stream, or a false length, costs little.
  if (was_full_) input_.resize(std::max(input_.size(), std::min(limit, 2 * input_.size() + 256)));
  const size_t room = std::min(limit, input_.size()) - filled_;
  const ssize_t got = TEMP_FAILURE_RETRY(::recv(socket_.get(), &input_[filled_], room, 0));
  if (got < 0 && errno == EAGAIN) return false;
  if (got > 0)
    filled_ += got;
  else
    ended_ = broken_ = true;
  if (ended_) socket_ = {};
  was_full_ = filled_ == input_.size();
  return true;
}

}  // namespace plumb
