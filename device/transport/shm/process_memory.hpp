#pragma once

#include <sys/types.h>

#include "device/transport/remote_memory.hpp"

namespace plumb {

// Another process on this node, whose memory the kernel copies. Its number must have been checked:
// in another PID namespace it names another process.
class ProcessMemory final : public RemoteMemory {
 public:
  explicit ProcessMemory(pid_t process) : process_(process) {}

  using RemoteMemory::read;
  using RemoteMemory::write;
  bool read(std::span<const RemoteRange> from, std::byte* into) override;
  bool write(std::span<const RemoteRange> to, const std::byte* from) override;

 private:
  pid_t process_;
};

// Under Yama, lets `ancestor` and its descendants copy from and to this process.
void allow_copies_by(pid_t ancestor);

}  // namespace plumb
