#include "src/mpi/window/process_memory.hpp"

#include <sys/uio.h>

#include <array>
#include <cerrno>

#include "device/core/error.hpp"
#include "device/platform/cross_process.hpp"
#include "src/mpi/base/error.hpp"

namespace plumb::mpi {
namespace {

// Gathers a layout's runs, so that one system call moves many.
class ScatteredCopy final : public RunVisitor {
 public:
  ScatteredCopy(pid_t process, std::byte* there, std::byte* here, bool writing)
      : process_(process), there_(there), here_{here, 0}, writing_(writing) {}

  void visit(int64_t displacement, size_t bytes) override {
    if (count_ == runs_.size()) finish();
    runs_[count_++] = {displace(there_, displacement), bytes};
    here_.iov_len += bytes;
  }

  // Tells whether all so far was moved.
  bool finish() {
    const auto call = writing_ ? process_vm_writev : process_vm_readv;
    const auto bytes = static_cast<ssize_t>(here_.iov_len);
    succeeded_ = succeeded_ && call(process_, &here_, 1, runs_.data(), count_, 0) == bytes;
    here_ = {displace(here_.iov_base, bytes), 0};
    count_ = 0;
    return succeeded_;
  }

 private:
  pid_t process_;
  std::byte* there_;
  iovec here_;
  bool writing_;
  bool succeeded_ = true;
  size_t count_ = 0;
  std::array<iovec, 256> runs_;
};

}  // namespace

void ProcessMemory::move(bool writing, size_t offset, std::span<std::byte> here) const {
  bool moved = false;
  errno = 0;
  if (layout_) {
    ScatteredCopy copy(process_, start_, here.data(), writing);
    layout_->walk(offset, here.size(), copy);
    moved = copy.finish();
  } else {
    const uint64_t address = reinterpret_cast<uintptr_t>(start_) + offset;
    moved = writing ? write_process(process_, address, here.data(), here.size())
                    : read_process(process_, address, here.data(), here.size());
  }
  if (!moved && errno == ESRCH)
    fail(Fault::unreachable, "the window's target, process {}, has ended", process_);
  if (!moved)
    raise(MPI_ERR_BUFFER,
          "cannot {} the window of process {} at {}: its memory or the origin's is not accessible",
          writing ? "write" : "read", process_, static_cast<void*>(start_));
}

}  // namespace plumb::mpi
