#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>

#include "device/platform/file_descriptor.hpp"

namespace plumb {

// The file that holds a node's shared heaps. It is the arena's, which every rank was handed at
// start-up, and grows past the arena's end. No call throws, and each fails if the application has
// closed the descriptor, even if one of its own files has taken the number since.
class HeapFile {
 public:
  explicit HeapFile(FileDescriptor file);
  HeapFile(const HeapFile&) = delete;
  HeapFile& operator=(const HeapFile&) = delete;
  ~HeapFile();

  // Never shrinks it, so ranks need not take turns. False if `ulimit -f` forbids it.
  bool grow_to(uint64_t end) const;
  // Null if it cannot, and under `ulimit -v`: these mappings stay, and would use the limit up.
  std::byte* map(uint64_t offset, size_t bytes) const;
  // Lays a copy-on-write mapping over `place`.
  bool map_privately(uint64_t offset, std::span<std::byte> place) const;
  // Into zero-filled memory. It passes over pages that nobody has touched.
  bool read(uint64_t offset, std::span<std::byte> into) const;

 private:
  bool is_open() const;

  FileDescriptor file_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace plumb
