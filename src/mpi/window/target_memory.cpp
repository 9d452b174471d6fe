#include "src/mpi/window/target_memory.hpp"

#include <array>
#include <cerrno>

#include "device/core/error.hpp"
#include "src/mpi/base/error.hpp"

namespace plumb::mpi {
namespace {

// Gathers a layout's runs, so that one system call moves many.
class ScatteredCopy final : public RunVisitor {
 public:
  ScatteredCopy(RemoteMemory& memory, std::byte* there, std::byte* here, bool writing)
      : memory_(memory), there_(there), here_(here), writing_(writing) {}

  void visit(int64_t displacement, size_t bytes) override {
    if (count_ == runs_.size()) finish();
    runs_[count_++] = {reinterpret_cast<uintptr_t>(displace(there_, displacement)), bytes};
    bytes_ += bytes;
  }

  // Tells whether all so far was moved.
  bool finish() {
    const std::span<const RemoteRange> runs(runs_.data(), std::exchange(count_, 0));
    succeeded_ = succeeded_ && (writing_ ? memory_.write(runs, here_) : memory_.read(runs, here_));
    here_ += std::exchange(bytes_, 0);
    return succeeded_;
  }

 private:
  RemoteMemory& memory_;
  std::byte* there_;
  std::byte* here_;
  bool writing_;
  bool succeeded_ = true;
  size_t bytes_ = 0;
  size_t count_ = 0;
  std::array<RemoteRange, 256> runs_;
};

}  // namespace

void TargetMemory::move(bool writing, size_t offset, std::span<std::byte> here) const {
  errno = 0;
  ScatteredCopy copy(memory_, start_, here.data(), writing);
  if (layout_)
    layout_->walk(offset, here.size(), copy);
  else
    copy.visit(static_cast<int64_t>(offset), here.size());
  const bool moved = copy.finish();
  if (!moved && errno == ESRCH)
    fail(Fault::unreachable, "the window's target, its rank {}, has ended", target_);
  if (!moved)
    raise(MPI_ERR_BUFFER,
          "cannot {} the window of rank {} at {}: its memory or the origin's is not accessible",
          writing ? "write" : "read", target_, static_cast<void*>(start_));
}

}  // namespace plumb::mpi
