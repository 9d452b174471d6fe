#include "device/platform/shared_mapping.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>

#include "device/core/error.hpp"

namespace plumb {

FileDescriptor create_memory_file(const char* label) {
  FileDescriptor file(memfd_create(label, MFD_CLOEXEC));
  if (!file || fchmod(file.get(), S_IRUSR | S_IWUSR) != 0)
    fail_with_errno("cannot create shared memory");
  return file;
}

SharedMemory create_shared_memory(const char* label, size_t bytes) {
  // The limit applies to files in memory too, and to pass it is fatal.
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  const size_t most = limit.rlim_cur - limit.rlim_cur % getpagesize();
  if ((bytes + most_memory_files - 1) / most_memory_files > most)
    fail(Fault::exhausted,
         "`ulimit -f` is {} KiB, which also bounds shared memory; raise it to {} KiB or more",
         limit.rlim_cur >> 10, (bytes / most_memory_files + getpagesize()) / 1024 + 1);
  SharedMemory memory;
  for (size_t done = 0; done < bytes; done += std::min(most, bytes - done))
    if (ftruncate(memory.emplace_back(create_memory_file(label)).get(),
                  static_cast<off_t>(std::min(most, bytes - done))) != 0)
      fail_with_errno("cannot size shared memory");
  return memory;
}

void make_resident(std::span<std::byte> memory) {
  const size_t into_page = reinterpret_cast<uintptr_t>(memory.data()) % getpagesize();
  // MADV_POPULATE_WRITE, which older headers lack and older kernels refuse without harm.
  constexpr int populate_for_writing = 23;
  madvise(memory.data() - into_page, memory.size() + into_page, populate_for_writing);
}

void discard_pages(std::span<std::byte> memory) {
  const size_t page = getpagesize();
  const size_t to_page = (0 - reinterpret_cast<uintptr_t>(memory.data())) % page;
  if (memory.size() >= to_page + page)
    madvise(memory.data() + to_page, (memory.size() - to_page) / page * page, MADV_REMOVE);
}

SharedMapping::SharedMapping(const SharedMemory& memory) : SharedMapping() {
  const auto size_of_file = [](const FileDescriptor& file) {
    struct stat status {};
    if (fstat(file.get(), &status) != 0) fail_with_errno("cannot measure shared memory");
    return static_cast<size_t>(status.st_size);
  };
  const auto map = [](void* place, size_t bytes, const FileDescriptor& file) {
    void* data = mmap(place, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_NORESERVE | (place ? MAP_FIXED : 0), file.get(), 0);
    if (data == MAP_FAILED) fail_with_errno("cannot map shared memory");
    return static_cast<std::byte*>(data);
  };
  if (memory.empty()) return;
  size_t bytes = 0;
  for (const FileDescriptor& file : memory) bytes += size_of_file(file);
  // The first file holds the whole range, until the others are laid over it.
  data_ = map(nullptr, bytes, memory[0]);
  size_ = bytes;
  if (memory.size() == 1) file_ = FileDescriptor(fcntl(memory[0].get(), F_DUPFD_CLOEXEC, 3));
  for (size_t index = 1, offset = 0; index < memory.size(); ++index) {
    offset += size_of_file(memory[index - 1]);
    map(data_ + offset, size_of_file(memory[index]), memory[index]);
  }
}

SharedMapping::SharedMapping(SharedMapping&& other) noexcept { *this = std::move(other); }

SharedMapping& SharedMapping::operator=(SharedMapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(file_, other.file_);
  return *this;
}

SharedMapping::~SharedMapping() {
  if (data_) munmap(data_, size_);
}

}  // namespace plumb
