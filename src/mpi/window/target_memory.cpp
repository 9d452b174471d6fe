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
  ScatteredCopy(const ControlChannel& channel, int target, std::byte* there, std::byte* here,
                bool writing)
      : channel_(channel), target_(target), there_(there), here_(here), writing_(writing) {}

  void visit(int64_t displacement, size_t bytes) override {
    if (count_ == most_runs) finish();
    runs_[count_++] = {reinterpret_cast<uintptr_t>(displace(there_, displacement)), bytes};
    bytes_ += bytes;
  }

  void finish() {
    const std::span<const RemoteRange> runs(runs_.data(), std::exchange(count_, 0));
    if (writing_ || !read_with_gaps(runs)) move_ranges(channel_, target_, writing_, runs, here_);
    here_ += std::exchange(bytes_, 0);
  }

 private:
  static constexpr size_t most_runs = 512;
  // The kernel takes as long to turn to another run as to copy this much. It is less than a page,
  // so such a gap holds no page of its own.
  static constexpr size_t short_bytes = 2048;

  static bool is_short_gap(const RemoteRange& before, const RemoteRange& after) {
    return after.address - (before.address + before.bytes) <= short_bytes;
  }

  // False if that would not pay.
  bool read_with_gaps(std::span<const RemoteRange> runs) {
    if (bytes_ > runs.size() * short_bytes) return false;
    std::array<RemoteRange, most_runs> spans;
    size_t count = 0;
    size_t bytes = 0;
    for (size_t index = 0; index < runs.size(); ++index) {
      if (index == 0 || !is_short_gap(runs[index - 1], runs[index]))
        spans[count++] = {runs[index].address, 0};
      RemoteRange& span = spans[count - 1];
      const size_t longer = runs[index].address + runs[index].bytes - span.address;
      bytes += longer - std::exchange(span.bytes, longer);
    }
    if (2 * count > runs.size()) return false;

    const Scratch staged(channel_.pool(), bytes);
    move_ranges(channel_, target_, false, {spans.data(), count}, staged.data());
    const std::byte* from = staged.data();
    std::byte* to = here_;
    for (size_t index = 0; index < runs.size(); to += runs[index++].bytes) {
      if (index != 0)
        from += is_short_gap(runs[index - 1], runs[index])
                    ? runs[index].address - runs[index - 1].address
                    : runs[index - 1].bytes;
      std::memcpy(to, from, runs[index].bytes);
    }
    return true;
  }

  const ControlChannel& channel_;
  int target_;
  std::byte* there_;
  std::byte* here_;
  bool writing_;
  size_t bytes_ = 0;
  size_t count_ = 0;
  std::array<RemoteRange, most_runs> runs_;
};

}  // namespace

void move_ranges(const ControlChannel& channel, int target, bool writing,
                 std::span<const RemoteRange> there, std::byte* here) {
  RemoteMemory& memory = channel.memory_of(target);
  errno = 0;
  if (writing ? memory.write(there, here) : memory.read(there, here)) return;
  if (errno == ESRCH)
    fail(Fault::unreachable, "the window's target, its rank {}, has ended", target);
  raise(MPI_ERR_BUFFER,
        "cannot {} the window of rank {} at {:#x}: its memory or the origin's is not accessible",
        writing ? "write" : "read", target, there[0].address);
}

void TargetMemory::move(bool writing, size_t offset, std::span<std::byte> here) const {
  ScatteredCopy copy(channel_, target_, start_, here.data(), writing);
  if (layout_)
    layout_->walk(offset, here.size(), copy);
  else
    copy.visit(static_cast<int64_t>(offset), here.size());
  copy.finish();
}

}  // namespace plumb::mpi
