#pragma once

#include <sys/types.h>

#include "device/transport/remote_memory.hpp"

namespace plumb {

class NodeHeaps;

// Another process on this node. What lies in its shared heap is loaded and stored, and the kernel
// copies the rest. Its number must have been checked: in another PID namespace it names another
// process.
class ProcessMemory final : public RemoteMemory {
 public:
  // `place` is the process's among the heaps, if there are any.
  explicit ProcessMemory(pid_t process, const NodeHeaps* heaps = nullptr, size_t place = 0)
      : process_(process), heaps_(heaps), place_(place) {}

  using RemoteMemory::read;
  using RemoteMemory::write;
  bool read(std::span<const RemoteRange> from, std::byte* into) override;
  bool write(std::span<const RemoteRange> to, const std::byte* from) override;
  std::byte* mapped(const RemoteRange& range) override;
  bool is_shared(std::span<const std::byte> own) override;

 private:
  pid_t process_;
  const NodeHeaps* heaps_;
  size_t place_;
};

// Under Yama, lets `ancestor` and its descendants copy from and to this process.
void allow_copies_by(pid_t ancestor);

}  // namespace plumb
