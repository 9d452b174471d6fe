#pragma once

#include <mutex>
#include <span>
#include <string>

#include "device/platform/file_descriptor.hpp"

namespace plumb::mpi {

// An open file. Each call drops the library's lock while it blocks, goes on after an interruption
// or a short transfer, and raises the MPI error class that fits errno.
class PosixFile {
 public:
  void open(std::string path, int flags, mode_t permissions);
  // Reports what the file system could not write until now.
  void close();
  static void remove(const std::string& path);

  const std::string& path() const { return path_; }
  // The path as it would be written from any directory.
  std::string absolute_path() const;

  // Less than `into` only at the end of the file.
  size_t read(int64_t position, std::span<std::byte> into) const;
  void write(int64_t position, std::span<const std::byte> from) const;
  int64_t size() const;
  void resize(int64_t size) const;
  void preallocate(int64_t size) const;
  void sync() const;

  // Keeps other processes and threads out of a range: everyone if it is exclusive, else writers.
  class RangeLock {
   public:
    RangeLock(PosixFile& file, int64_t start, int64_t end, bool exclusive);
    RangeLock(const RangeLock&) = delete;
    RangeLock& operator=(const RangeLock&) = delete;
    ~RangeLock();

   private:
    int set(short type) const;

    PosixFile& file_;
    std::unique_lock<std::mutex> turn_;
    int64_t start_;
    int64_t end_;
  };

 private:
  std::string path_;
  FileDescriptor descriptor_;
  // The kernel's locks belong to the descriptor, so they do not keep threads apart.
  std::mutex threads_;
};

}  // namespace plumb::mpi
