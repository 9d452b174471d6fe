#include "device/transport/shm/heap_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

namespace plumb {

HeapFile::HeapFile(FileDescriptor file) : file_(std::move(file)) {
  struct stat status {};
  if (!file_ || fstat(file_.get(), &status) != 0) return;
  device_ = status.st_dev;
  inode_ = status.st_ino;
}

HeapFile::~HeapFile() {
  if (!is_open()) file_.release();
}

bool HeapFile::is_open() const {
  struct stat status {};
  return file_ && fstat(file_.get(), &status) == 0 && status.st_dev == device_ &&
         status.st_ino == inode_;
}

bool HeapFile::grow_to(uint64_t end) const {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && end <= limit.rlim_cur && is_open() &&
         TEMP_FAILURE_RETRY(fallocate(file_.get(), 0, static_cast<off_t>(end - 1), 1)) == 0;
}

std::byte* HeapFile::map(uint64_t offset, size_t bytes) const {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY || !is_open())
    return nullptr;
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file_.get(),
                    static_cast<off_t>(offset));
  return data == MAP_FAILED ? nullptr : static_cast<std::byte*>(data);
}

bool HeapFile::map_privately(uint64_t offset, std::span<std::byte> place) const {
  return is_open() && mmap(place.data(), place.size(), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file_.get(),
                           static_cast<off_t>(offset)) != MAP_FAILED;
}

bool HeapFile::read(uint64_t offset, std::span<std::byte> into) const {
  if (!is_open()) return false;
  const auto start = static_cast<off_t>(offset);
  const off_t end = start + std::ssize(into);
  for (off_t at = start; at < end;) {
    at = lseek(file_.get(), at, SEEK_DATA);
    if (at < 0) return errno == ENXIO;
    for (const off_t hole = std::min(end, lseek(file_.get(), at, SEEK_HOLE)); at < hole;) {
      const ssize_t got = TEMP_FAILURE_RETRY(pread(file_.get(), &into[at - start], hole - at, at));
      if (got <= 0) return false;
      at += got;
    }
  }
  return true;
}

}  // namespace plumb
