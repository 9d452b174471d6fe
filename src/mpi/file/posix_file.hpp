#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "device/platform/file_descriptor.hpp"
#include "src/mpi/file/striping.hpp"

namespace plumb::mpi {

// `local` is one that a single kernel serves.
enum class FileSystem { local, nfs, lustre, other };

// An open file. Each call drops the library's lock while it blocks, goes on after an interruption
// or a short transfer, and raises the MPI error class that fits errno.
class PosixFile {
 public:
  // No data lie past this position, so locks there can mean something else.
  static constexpr int64_t end_of_data = INT64_MAX - (int64_t{1} << 30);

  // A file that is opened to be written is also readable, if its permissions allow. Lustre gives
  // `striping` to a new one.
  void open(std::string path, int flags, mode_t permissions, Striping striping);
  // Reports what the file system could not write until now.
  void close();
  static void remove(const std::string& path);

  const std::string& path() const { return path_; }
  // The path as it would be written from any directory.
  std::string absolute_path() const;

  FileSystem file_system() const { return file_system_; }
  // Only on Lustre.
  Striping striping() const;
  bool is_readable() const { return is_readable_; }
  bool can_be_locked() const;
  void lock_every_access() { locks_every_access_ = true; }
  bool locks_every_access() const { return locks_every_access_; }

  // Where every access is locked, the caller of these two holds the lock, over as many calls as it
  // likes. The other calls take their own.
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
    RangeLock(const PosixFile& file, int64_t start, int64_t end, bool exclusive);
    RangeLock(const RangeLock&) = delete;
    RangeLock& operator=(const RangeLock&) = delete;
    ~RangeLock();

   private:
    int set(short type) const;

    const PosixFile& file_;
    std::unique_lock<std::mutex> turn_;
    int64_t start_;
    int64_t end_;
  };
  // Locks that never wait, and that do not keep this process's threads apart.
  bool try_lock(int64_t start, int64_t bytes, bool exclusive) const;
  void unlock(int64_t start, int64_t bytes) const;
  // A lock on the range if every access takes one, and else nothing.
  [[nodiscard]] std::optional<RangeLock> guard(int64_t start, int64_t end, bool exclusive) const;

 private:
  std::string path_;
  FileDescriptor descriptor_;
  FileSystem file_system_ = FileSystem::other;
  bool is_readable_ = false;
  bool locks_every_access_ = false;
  // The kernel's locks belong to the descriptor, so they do not keep threads apart.
  mutable std::mutex threads_;
};

}  // namespace plumb::mpi
