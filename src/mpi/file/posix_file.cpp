#include "src/mpi/file/posix_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "device/core/text.hpp"
#include "src/mpi/base/library.hpp"

namespace plumb::mpi {
namespace {

int class_of_errno(int error) {
  switch (error) {
    case ENOENT: return MPI_ERR_NO_SUCH_FILE;
    case EEXIST: return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM: return MPI_ERR_ACCESS;
    case EROFS: return MPI_ERR_READ_ONLY;
    case ENOSPC: return MPI_ERR_NO_SPACE;
    case EDQUOT: return MPI_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY: return MPI_ERR_FILE_IN_USE;
    case EISDIR:
    case ENOTDIR:
    case ELOOP:
    case ENAMETOOLONG: return MPI_ERR_BAD_FILE;
    case ENOMEM: return MPI_ERR_NO_MEM;
    default: return MPI_ERR_IO;
  }
}

[[noreturn]] void raise_file_error(int error, const char* action, std::string_view path) {
  // Short enough that the cause fits in an error string too.
  constexpr size_t shown = 120;
  const bool is_long = path.size() > shown;
  raise(class_of_errno(error), "cannot {} \"{}{}\": {}", action, is_long ? "..." : "",
        printable(is_long ? path.substr(path.size() - shown) : path), std::strerror(error));
}

// The result of a system call that was not interrupted, or minus its errno.
template <class Call>
int64_t without_lock(Call call) {
  const Unlocked unlocked(library().lock);
  for (;;) {
    const int64_t result = call();
    if (result >= 0) return result;
    if (errno != EINTR) return -errno;
  }
}

template <class Call>
int64_t checked_call(const char* action, const std::string& path, Call call) {
  const int64_t result = without_lock(call);
  if (result < 0) raise_file_error(static_cast<int>(-result), action, path);
  return result;
}

FileSystem file_system_of(int descriptor) {
  constexpr uint32_t lustre_magic = 0x0BD00BD0;
  constexpr uint32_t xfs_magic = 0x58465342;
  constexpr uint32_t zfs_magic = 0x2FC12FC1;
  struct statfs system {};
  if (without_lock([&] { return ::fstatfs(descriptor, &system); }) != 0) return FileSystem::other;
  switch (static_cast<uint32_t>(system.f_type)) {
    case NFS_SUPER_MAGIC: return FileSystem::nfs;
    case lustre_magic: return FileSystem::lustre;
    case EXT4_SUPER_MAGIC:
    case xfs_magic:
    case BTRFS_SUPER_MAGIC:
    case zfs_magic:
    case F2FS_SUPER_MAGIC:
    case TMPFS_MAGIC:
    case OVERLAYFS_SUPER_MAGIC: return FileSystem::local;
    default: return FileSystem::other;
  }
}

int lock_range(int descriptor, int command, int type, int64_t start, int64_t bytes) {
  struct flock range {};
  range.l_type = static_cast<short>(type);
  range.l_whence = SEEK_SET;
  range.l_start = start;
  range.l_len = bytes;
  return ::fcntl(descriptor, command, &range);
}

}  // namespace

void PosixFile::open(std::string path, int flags, mode_t permissions, Striping striping) {
  path_ = std::move(path);
  // Without O_NONBLOCK, opening a pipe would wait for its other end.
  flags |= O_CLOEXEC | O_NONBLOCK | (striping.is_given() ? lustre::delayed_layout_flags : 0);
  descriptor_ = FileDescriptor(static_cast<int>(checked_call("open", path_, [&] {
    const bool only_writes = (flags & O_ACCMODE) == O_WRONLY;
    const int readable = only_writes ? (flags & ~O_ACCMODE) | O_RDWR : flags;
    const int number = ::open(path_.c_str(), readable, permissions);
    is_readable_ = number >= 0;
    return number < 0 && only_writes ? ::open(path_.c_str(), flags, permissions) : number;
  })));
  struct stat status {};
  checked_call("examine", path_, [&] { return ::fstat(descriptor_.get(), &status); });
  if (S_ISDIR(status.st_mode)) raise_file_error(EISDIR, "open", path_);
  if (S_ISFIFO(status.st_mode)) raise_file_error(ESPIPE, "open", path_);
  checked_call("open", path_, [&] { return ::fcntl(descriptor_.get(), F_SETFL, 0); });
  if (S_ISREG(status.st_mode)) file_system_ = file_system_of(descriptor_.get());
  if (file_system_ == FileSystem::lustre && striping.is_given()) {
    const Unlocked unlocked(library().lock);
    lustre::set_layout(descriptor_.get(), striping);
  }
}

void PosixFile::close() {
  const int number = descriptor_.release();
  // The descriptor has gone even if the call was interrupted.
  if (number >= 0)
    checked_call("close", path_, [&] { return ::close(number) == 0 || errno == EINTR ? 0 : -1; });
}

void PosixFile::remove(const std::string& path) {
  checked_call("delete", path, [&] { return ::unlink(path.c_str()); });
}

std::string PosixFile::absolute_path() const {
  char directory[PATH_MAX];
  if (path_.starts_with('/') || !::getcwd(directory, sizeof directory)) return path_;
  return fmt::format("{}/{}", directory, path_);
}

Striping PosixFile::striping() const {
  const Unlocked unlocked(library().lock);
  return lustre::layout_of(descriptor_.get());
}

bool PosixFile::can_be_locked() const {
  return lock_range(descriptor_.get(), F_OFD_GETLK, F_WRLCK, end_of_data, 1) == 0;
}

bool PosixFile::try_lock(int64_t start, int64_t bytes, bool exclusive) const {
  return lock_range(descriptor_.get(), F_OFD_SETLK, exclusive ? F_WRLCK : F_RDLCK, start, bytes) ==
         0;
}

void PosixFile::unlock(int64_t start, int64_t bytes) const {
  lock_range(descriptor_.get(), F_OFD_SETLK, F_UNLCK, start, bytes);
}

size_t PosixFile::read(int64_t position, std::span<std::byte> into) const {
  size_t done = 0;
  while (done < into.size()) {
    const int64_t bytes = checked_call("read", path_, [&] {
      return ::pread(descriptor_.get(), &into[done], into.size() - done, position + done);
    });
    if (bytes == 0) break;
    done += bytes;
  }
  return done;
}

void PosixFile::write(int64_t position, std::span<const std::byte> from) const {
  for (size_t done = 0; done < from.size();) {
    const int64_t bytes = checked_call("write", path_, [&] {
      return ::pwrite(descriptor_.get(), &from[done], from.size() - done, position + done);
    });
    if (bytes == 0) raise_file_error(EIO, "write", path_);
    done += bytes;
  }
}

int64_t PosixFile::size() const {
  // Any lock makes NFS ask the server for the size. A shared one needs a readable descriptor.
  const auto lock = guard(0, 1, !is_readable_);
  return checked_call("measure", path_, [&] { return ::lseek(descriptor_.get(), 0, SEEK_END); });
}

void PosixFile::resize(int64_t size) const {
  const auto lock = guard(0, end_of_data, true);
  checked_call("resize", path_, [&] { return ::ftruncate(descriptor_.get(), size); });
}

void PosixFile::preallocate(int64_t size) const {
  if (size == 0) return;
  const auto lock = guard(0, size, true);
  checked_call("preallocate", path_, [&] {
    errno = ::posix_fallocate(descriptor_.get(), 0, size);
    return errno == 0 ? 0 : -1;
  });
}

void PosixFile::sync() const {
  // EINVAL comes from a device that stores nothing, such as /dev/null.
  checked_call("sync", path_,
               [&] { return ::fsync(descriptor_.get()) == 0 || errno == EINVAL ? 0 : -1; });
}

std::optional<PosixFile::RangeLock> PosixFile::guard(int64_t start, int64_t end,
                                                     bool exclusive) const {
  if (!locks_every_access_) return std::nullopt;
  return std::optional<RangeLock>(std::in_place, *this, start, end, exclusive);
}

PosixFile::RangeLock::RangeLock(const PosixFile& file, int64_t start, int64_t end, bool exclusive)
    : file_(file), turn_(file.threads_, std::defer_lock), start_(start), end_(end) {
  const char* action = file.locks_every_access_ ? "lock, as NFS needs (see PLUMB_IO_LOCKS),"
                                                : "lock, as atomic mode and sieving need,";
  checked_call(action, file_.path_, [&] {
    if (!turn_) turn_.lock();
    return set(exclusive ? F_WRLCK : F_RDLCK);
  });
}

PosixFile::RangeLock::~RangeLock() {
  without_lock([&] { return set(F_UNLCK); });
}

int PosixFile::RangeLock::set(short type) const {
  return lock_range(file_.descriptor_.get(), F_OFD_SETLKW, type, start_, end_ - start_);
}

}  // namespace plumb::mpi
