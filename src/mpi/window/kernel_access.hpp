#pragma once

#include "src/mpi/window/control_channel.hpp"
#include "src/mpi/window/node_area.hpp"

// Accesses to the private memory of a rank on this node, in which that rank takes no part.
namespace plumb::mpi {

// Does the access but for the first `skipped` bytes of its place. Its operand and result are for
// the rest alone. Throws if the kernel refuses.
void access_by_kernel(const ControlChannel& channel, const NodeArea& area, const Access& access,
                      size_t skipped = 0);

// A rough guess at how long that takes.
int64_t kernel_nanoseconds(Action action, size_t bytes, const Layout* layout);

// Makes one system call of a series of contiguous puts to one target, or of gets from it.
class KernelBatch {
 public:
  KernelBatch(const ControlChannel& channel, int target) : channel_(channel), target_(target) {}

  // `here` is used until `finish`. Both throw if the kernel refuses.
  void add(bool writing, const std::byte* there, std::span<std::byte> here);
  void finish();

 private:
  const ControlChannel& channel_;
  int target_;
  bool writing_ = false;
  std::vector<RemoteRange> there_;
  std::vector<std::span<std::byte>> here_;
};

}  // namespace plumb::mpi
