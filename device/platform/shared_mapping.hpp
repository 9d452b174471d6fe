#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "device/platform/file_descriptor.hpp"

namespace plumb {

// An empty file in memory that has no name, so that a killed job leaves nothing behind, and that
// only its owner may open.
FileDescriptor create_memory_file(const char* label);

// A path by which the user's other processes on this node can open `file` while it stays open.
std::string path_for_peers(const FileDescriptor& file);
FileDescriptor open_peer_file(const std::string& path);

// Takes the page faults of shared memory now, in one call, if the kernel can.
void make_resident(std::span<std::byte> memory);

// Zero-filled shared memory. A page costs nothing until it is touched.
class SharedMapping {
 public:
  SharedMapping() = default;
  // Grows the file to `bytes` if it is shorter; every process must give the same size.
  SharedMapping(const FileDescriptor& file, size_t bytes);
  SharedMapping(SharedMapping&& other) noexcept;
  SharedMapping& operator=(SharedMapping&& other) noexcept;
  ~SharedMapping();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace plumb
