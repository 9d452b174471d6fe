#pragma once

#include "src/mpi/window/access.hpp"
#include "src/mpi/window/control_channel.hpp"

namespace plumb::mpi {

// A place in another process on this node, read and written by the kernel. Offsets count bytes of
// its packed stream. Both calls throw if the kernel refuses.
class TargetMemory {
 public:
  TargetMemory(const ControlChannel& channel, int target, const void* base, const Place& place)
      : memory_(channel.memory_of(target)),
        target_(target),
        start_(displace(base, place.offset)),
        layout_(place.layout) {}

  void read(size_t offset, std::span<std::byte> into) const { move(false, offset, into); }
  void write(size_t offset, std::span<std::byte> from) const { move(true, offset, from); }

 private:
  void move(bool writing, size_t offset, std::span<std::byte> here) const;

  RemoteMemory& memory_;
  int target_;
  std::byte* start_;
  const Layout* layout_;
};

}  // namespace plumb::mpi
