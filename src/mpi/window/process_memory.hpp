#pragma once

#include <sys/types.h>

#include "src/mpi/window/access.hpp"

namespace plumb::mpi {

// A place in another process on this node, read and written by the kernel. Offsets count bytes of
// its packed stream. Both calls throw if the kernel refuses.
class ProcessMemory {
 public:
  ProcessMemory(pid_t process, const void* base, const Place& place)
      : process_(process), start_(displace(base, place.offset)), layout_(place.layout) {}

  void read(size_t offset, std::span<std::byte> into) const { move(false, offset, into); }
  void write(size_t offset, std::span<std::byte> from) const { move(true, offset, from); }

 private:
  void move(bool writing, size_t offset, std::span<std::byte> here) const;

  pid_t process_;
  std::byte* start_;
  const Layout* layout_;
};

}  // namespace plumb::mpi
