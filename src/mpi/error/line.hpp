#pragma once

// With its definitions: Clang cannot link to the format_to in a libfmt that GCC built.
#include <fmt/format.h>

namespace plumb::mpi {

// A message that is built on the stack, so that an error can be told when memory has run out.
class Line {
 public:
  template <class... Args>
  Line& add(fmt::format_string<Args...> format, Args&&... args) {
    const size_t room = sizeof text_ - 1 - size_;
    size_ = fmt::format_to_n(text_ + size_, room, format, std::forward<Args>(args)...).out - text_;
    return *this;
  }
  const char* text() const { return text_; }

 private:
  char text_[2048] = {};
  size_t size_ = 0;
};

}  // namespace plumb::mpi
