#pragma once

#include "src/mpi/window/access.hpp"
#include "src/mpi/window/control_channel.hpp"

namespace plumb::mpi {

// Copies between ranges in another process on this node and the bytes at `here`, which are those
// ranges end to end. Throws if the kernel refuses.
void move_ranges(const ControlChannel& channel, int target, bool writing,
                 std::span<const RemoteRange> there, std::byte* here);

// A place in such a process. Offsets count bytes of its packed stream.
class TargetMemory {
 public:
  TargetMemory(const ControlChannel& channel, int target, const void* base, const Place& place)
      : channel_(channel),
        target_(target),
        start_(displace(base, place.offset)),
        layout_(place.layout) {}

  void read(size_t offset, std::span<std::byte> into) const { move(false, offset, into); }
  void write(size_t offset, std::span<std::byte> from) const { move(true, offset, from); }

 private:
  void move(bool writing, size_t offset, std::span<std::byte> here) const;

  const ControlChannel& channel_;
  int target_;
  std::byte* start_;
  const Layout* layout_;
};

}  // namespace plumb::mpi
