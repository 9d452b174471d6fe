#pragma once

#include <unistd.h>

#include <utility>

namespace plumb {

// Fills those of descriptors 0 to 2 that are closed, so that nothing opened later, by whatever
// library, is taken for a standard stream. To read or write them fails as before, and a new program
// finds them closed.
void reserve_standard_descriptors();

// Owns a descriptor, which is never that of a standard stream.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  // Moves a number below 3 to a higher one. Holds nothing, with errno set, if none is free.
  explicit FileDescriptor(int number);
  FileDescriptor(FileDescriptor&& other) noexcept : number_(other.release()) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

}  // namespace plumb
