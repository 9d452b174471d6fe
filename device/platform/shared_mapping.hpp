#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "device/platform/file_descriptor.hpp"

namespace plumb {

// An empty file in memory that has no name, so that a killed job leaves nothing behind, and that
// only its owner may open.
FileDescriptor create_memory_file(const char* label);

// Shared memory as processes hand it to each other: unnamed files, to be mapped end to end. There
// is one file, unless `ulimit -f` allows none so large.
using SharedMemory = std::vector<FileDescriptor>;
// As many as one message on a socket can carry.
inline constexpr size_t most_memory_files = 253;

// Zero-filled. Throws Fault::exhausted if `ulimit -f` is too low for it.
SharedMemory create_shared_memory(const char* label, size_t bytes);

// Takes the page faults of shared memory now, in one call, if the kernel can.
void make_resident(std::span<std::byte> memory);
// Gives whole pages of shared memory back to the system, for every process that maps them.
void discard_pages(std::span<std::byte> memory);

// Shared memory in this process's address space. A page costs nothing until it is touched.
class SharedMapping {
 public:
  SharedMapping() = default;
  explicit SharedMapping(const SharedMemory& memory);
  SharedMapping(SharedMapping&& other) noexcept;
  SharedMapping& operator=(SharedMapping&& other) noexcept;
  ~SharedMapping();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  // A descriptor of the memory, if it is one file. The mapping keeps it open until it is taken.
  FileDescriptor take_file() { return std::move(file_); }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
  FileDescriptor file_;
};

}  // namespace plumb
