#include "device/platform/whole_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "device/platform/file_descriptor.hpp"

namespace plumb {
namespace {

// A file beside its target, which goes away unless it takes the target's place.
class Replacement {
 public:
  explicit Replacement(const std::string& path)
      : complaint_("cannot write " + printable(path)), target_(path) {
    char resolved[PATH_MAX];
    if (realpath(path.c_str(), resolved)) target_ = resolved;
    struct stat old {};
    exists_ = stat(target_.c_str(), &old) == 0;
    if (path.empty() || (exists_ && !S_ISREG(old.st_mode)))
      fail(Fault::invalid_argument, "{}: it is not a regular file", complaint_);
    name_ = fmt::format("{}.{}-{}.tmp", target_, getpid(), now_nanoseconds());
    file_ = FileDescriptor(open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file_) fail_with_errno(complaint_);
    if (exists_) fchmod(file_.get(), old.st_mode & 0777);
  }
  ~Replacement() { unlink(name_.c_str()); }

  void commit(std::string_view contents) {
    while (!contents.empty()) {
      const ssize_t written = write(file_.get(), contents.data(), contents.size());
      if (written < 0 && errno != EINTR) fail_with_errno(complaint_);
      if (written > 0) contents.remove_prefix(written);
    }
    // Waiting for the disk is slow, and is only needed to keep an old file safe from a power cut.
    if ((exists_ && fsync(file_.get()) != 0) || close(file_.release()) != 0 ||
        std::rename(name_.c_str(), target_.c_str()) != 0)
      fail_with_errno(complaint_);
  }

 private:
  std::string complaint_;
  std::string target_;
  std::string name_;
  FileDescriptor file_;
  bool exists_;
};

}  // namespace

std::string read_whole_file(const std::string& path, size_t most_bytes) {
  const std::string complaint = "cannot read " + printable(path);
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) fail_with_errno(complaint);
  std::string contents;
  for (size_t known = status.st_size; known <= most_bytes; known = contents.size()) {
    char chunk[16384];
    const ssize_t count = read(file.get(), chunk, sizeof chunk);
    if (count == 0) return contents;
    if (count < 0 && errno != EINTR) fail_with_errno(complaint);
    if (count > 0) contents.append(chunk, count);
  }
  fail(Fault::exhausted, "{}: it is larger than the limit of {} bytes", complaint, most_bytes);
}

void replace_file(const std::string& path, std::string_view contents) {
  Replacement(path).commit(contents);
}

void require_replaceable(const std::string& path) { const Replacement trial(path); }

}  // namespace plumb
