#include "device/data/buffer.hpp"

#include <algorithm>

namespace plumb {

void copy_through_layouts(Buffer from, Buffer to) {
  const size_t bytes = std::min(from.bytes(), to.bytes());
  if (from.is_contiguous()) return to.unpack(0, {from.data(), bytes});
  if (to.is_contiguous()) return from.pack(0, {to.data(), bytes});
  std::byte stage[8192];
  for (size_t offset = 0; offset < bytes; offset += sizeof stage) {
    const std::span part(stage, std::min(sizeof stage, bytes - offset));
    from.pack(offset, part);
    to.unpack(offset, part);
  }
}

}  // namespace plumb
