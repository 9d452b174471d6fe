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

}  // namespace

void PosixFile::open(std::string path, int flags, mode_t permissions) {
  path_ = std::move(path);
  is_readable_ = (flags & O_ACCMODE) != O_WRONLY;
  // Without O_NONBLOCK, opening a pipe would wait for its other end.
  descriptor_ = FileDescriptor(static_cast<int>(checked_call("open", path_, [&] {
    return ::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, permissions);
  })));
  struct stat status {};
  checked_call("examine", path_, [&] { return ::fstat(descriptor_.get(), &status); });
  if (S_ISDIR(status.st_mode)) raise_file_error(EISDIR, "open", path_);
  if (S_ISFIFO(status.st_mode)) raise_file_error(ESPIPE, "open", path_);
  checked_call("open", path_, [&] { return ::fcntl(descriptor_.get(), F_SETFL, 0); });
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

bool PosixFile::is_on_nfs() const {
  struct statfs system {};
  return without_lock([&] { return ::fstatfs(descriptor_.get(), &system); }) == 0 &&
         system.f_type == NFS_SUPER_MAGIC;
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
  const auto lock = guard(0, INT64_MAX, true);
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
                                                : "lock, for atomic mode,";
  checked_call(action, file_.path_, [&] {
    if (!turn_) turn_.lock();
    return set(exclusive ? F_WRLCK : F_RDLCK);
  });
}

PosixFile::RangeLock::~RangeLock() {
  without_lock([&] { return set(F_UNLCK); });
}

int PosixFile::RangeLock::set(short type) const {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = start_;
  range.l_len = end_ - start_;
  return ::fcntl(file_.descriptor_.get(), F_OFD_SETLKW, &range);
}

}  // namespace plumb::mpi
