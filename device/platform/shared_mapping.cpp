#include "device/platform/shared_mapping.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "device/core/error.hpp"

namespace plumb {

FileDescriptor create_memory_file(const char* label) {
  FileDescriptor file(memfd_create(label, MFD_CLOEXEC));
  if (!file || fchmod(file.get(), S_IRUSR | S_IWUSR) != 0)
    fail_with_errno("cannot create shared memory");
  return file;
}

std::string path_for_peers(const FileDescriptor& file) {
  return fmt::format("/proc/{}/fd/{}", getpid(), file.get());
}

FileDescriptor open_peer_file(const std::string& path) {
  FileDescriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file) fail_with_errno("cannot open another rank's shared memory");
  return file;
}

void make_resident(std::span<std::byte> memory) {
  const size_t into_page = reinterpret_cast<uintptr_t>(memory.data()) % getpagesize();
  madvise(memory.data() - into_page, memory.size() + into_page, MADV_POPULATE_WRITE);
}

SharedMapping::SharedMapping(const FileDescriptor& file, size_t bytes) {
  if (bytes == 0) return;
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || (static_cast<size_t>(status.st_size) < bytes &&
                                          ftruncate(file.get(), static_cast<off_t>(bytes)) != 0))
    fail_with_errno("cannot size shared memory");
  void* data =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file.get(), 0);
  if (data == MAP_FAILED) fail_with_errno("cannot map shared memory");
  data_ = static_cast<std::byte*>(data);
  size_ = bytes;
}

SharedMapping::SharedMapping(SharedMapping&& other) noexcept { *this = std::move(other); }

SharedMapping& SharedMapping::operator=(SharedMapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

SharedMapping::~SharedMapping() {
  if (data_) munmap(data_, size_);
}

}  // namespace plumb
