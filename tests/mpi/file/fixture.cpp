#include "tests/mpi/file/fixture.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace plumb::test {

Disk disk;

namespace {

thread_local struct flock last_lock = {.l_type = F_UNLCK};

bool is_locked(bool writing, off_t start, off_t end) {
  return (last_lock.l_type == F_WRLCK || (last_lock.l_type == F_RDLCK && !writing)) &&
         last_lock.l_start <= start && end - last_lock.l_start <= last_lock.l_len;
}

ssize_t transfer(long call, int calls, int descriptor, const void* data, size_t bytes, off_t at) {
  if (!is_locked(call == SYS_pwrite64, at, at + static_cast<off_t>(bytes)))
    ++disk.unlocked_transfers;
  if (disk.is_fitful && calls % 2 == 0) {
    errno = EINTR;
    return -1;
  }
  return syscall(call, descriptor, data, disk.is_fitful ? std::min<size_t>(bytes, 7) : bytes, at);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] ssize_t pread(int descriptor, void* data, size_t bytes,
                                                        off_t at) {
  return transfer(SYS_pread64, ++disk.reads, descriptor, data, bytes, at);
}

extern "C" [[gnu::visibility("default")]] ssize_t pwrite(int descriptor, const void* data,
                                                         size_t bytes, off_t at) {
  if (at % disk.stripe_bytes != 0) ++disk.writes_within_a_stripe;
  if (disk.write_error == 0)
    return transfer(SYS_pwrite64, ++disk.writes, descriptor, data, bytes, at);
  errno = disk.write_error;
  return -1;
}

extern "C" [[gnu::visibility("default")]] int fcntl(int descriptor, int command, ...) {
  va_list rest;
  va_start(rest, command);
  auto* argument = va_arg(rest, struct flock*);
  va_end(rest);
  if (command == F_OFD_SETLKW && disk.lock_error != 0) {
    errno = disk.lock_error;
    return -1;
  }
  const auto result = static_cast<int>(syscall(SYS_fcntl, descriptor, command, argument));
  if (command == F_OFD_SETLKW && result == 0) {
    last_lock = *argument;
    ++(last_lock.l_type == F_UNLCK ? disk.unlocks : disk.locks);
  }
  return result;
}

extern "C" [[gnu::visibility("default")]] int fstatfs(int descriptor,
                                                      struct statfs* about) noexcept {
  const auto result = static_cast<int>(syscall(SYS_fstatfs, descriptor, about));
  if (disk.file_system != 0) about->f_type = disk.file_system;
  return result;
}

extern "C" [[gnu::visibility("default")]] int ioctl(int descriptor, unsigned long request,
                                                    ...) noexcept {
  va_list rest;
  va_start(rest, request);
  auto* argument = va_arg(rest, uint32_t*);
  va_end(rest);
  if (request != _IOW('f', 154, long))
    return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
  disk.layouts_set.emplace_back(argument, argument + 8);
  return 0;
}

extern "C" [[gnu::visibility("default")]] ssize_t fgetxattr(int, const char* name, void* value,
                                                            size_t) noexcept {
  if (std::strcmp(name, "lustre.lov") != 0 || disk.layout.empty()) return -1;
  std::memcpy(value, disk.layout.data(), 4 * disk.layout.size());
  return 4 * std::ssize(disk.layout);
}

void FileTest::SetUp() {
  directory = testing::TempDir() + "plumb-file-XXXXXX";
  ASSERT_TRUE(rank != 0 || mkdtemp(directory.data()) != nullptr);
  MPI_Bcast(directory.data(), static_cast<int>(directory.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  path = directory + "/data";
  disk.writes = 0;
  disk.reads = 0;
  disk.locks = 0;
  disk.unlocks = 0;
  disk.unlocked_transfers = 0;
}

void FileTest::TearDown() {
  disk.write_error = 0;
  disk.lock_error = 0;
  disk.file_system = 0;
  disk.stripe_bytes = 1;
  disk.layouts_set.clear();
  disk.layout.clear();
  disk.is_fitful = false;
  if (file != MPI_FILE_NULL) {
    EXPECT_OK(MPI_File_close(&file));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank != 0) return;
  unlink(path.c_str());
  EXPECT_EQ(rmdir(directory.c_str()), 0);
}

void FileTest::open(int mode, const Hints& hints) {
  if (file != MPI_FILE_NULL) {
    EXPECT_OK(MPI_File_close(&file));
  }
  MPI_Info info;
  MPI_Info_create(&info);
  for (const auto& hint : hints) MPI_Info_set(info, hint.first, hint.second);
  EXPECT_OK(MPI_File_open(MPI_COMM_WORLD, path.c_str(), mode, info, &file));
  MPI_Info_free(&info);
}

void FileTest::set_view(MPI_Offset displacement, MPI_Datatype filetype, const char* datarep) {
  EXPECT_OK(MPI_File_set_view(file, displacement, MPI_INT, filetype, datarep, MPI_INFO_NULL));
}

void FileTest::interleave() { set_view(4 * rank, resized(MPI_INT, 0, 4 * ranks)); }

std::string FileTest::hint(const char* key) const {
  MPI_Info info;
  char value[32] = "";
  int found = 0;
  EXPECT_OK(MPI_File_get_info(file, &info));
  MPI_Info_get(info, key, sizeof value - 1, value, &found);
  MPI_Info_free(&info);
  return value;
}

Ints FileTest::contents() const {
  MPI_Barrier(MPI_COMM_WORLD);
  struct stat about {};
  EXPECT_EQ(stat(path.c_str(), &about), 0);
  Ints values(about.st_size / sizeof(int));
  std::FILE* stream = std::fopen(path.c_str(), "rb");
  EXPECT_TRUE(values.empty() ||
              std::fread(values.data(), sizeof(int), values.size(), stream) == values.size());
  std::fclose(stream);
  MPI_Barrier(MPI_COMM_WORLD);
  return values;
}

void FileTest::fill(const Ints& values) const {
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    std::FILE* stream = std::fopen(path.c_str(), "wb");
    if (!values.empty()) {
      EXPECT_EQ(std::fwrite(values.data(), sizeof(int), values.size(), stream), values.size());
    }
    std::fclose(stream);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

Ints sequence(int count, int first, int step) {
  Ints values(count);
  for (int index = 0; index < count; ++index) values[index] = first + index * step;
  return values;
}

int count_of(const MPI_Status& status, MPI_Datatype type) {
  int count = -1;
  EXPECT_OK(MPI_Get_count(&status, type, &count));
  return count;
}

int sum_over_ranks(int value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

}  // namespace plumb::test
