#include "device/transport/shm/process_memory.hpp"

#include <sys/prctl.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>

#include "device/data/buffer.hpp"
#include "device/transport/shm/node_heaps.hpp"

namespace plumb {
namespace {

// One call moves at most about 2 GiB, and may move less.
template <class Call>
bool copy_ranges(Call call, pid_t process, std::span<const RemoteRange> ranges, std::byte* local) {
  std::array<iovec, 256> there;
  for (size_t done = 0;;) {
    for (; !ranges.empty() && done >= ranges[0].bytes; ranges = ranges.subspan(1))
      done -= ranges[0].bytes;
    if (ranges.empty()) return true;
    const size_t count = std::min(ranges.size(), there.size());
    iovec here{local, 0};
    for (size_t index = 0; index < count; ++index) {
      const size_t skipped = index == 0 ? done : 0;
      there[index] = {reinterpret_cast<void*>(ranges[index].address + skipped),
                      ranges[index].bytes - skipped};
      here.iov_len += there[index].iov_len;
    }
    const ssize_t moved = call(process, &here, 1, there.data(), count, 0);
    if (moved <= 0) return false;
    done += moved;
    local += moved;
  }
}

}  // namespace

std::byte* ProcessMemory::mapped(const RemoteRange& range) {
  return heaps_ ? heaps_->find(place_, range) : nullptr;
}

bool ProcessMemory::is_shared(std::span<const std::byte> own) {
  return heaps_ && heaps_->holds(own);
}

bool ProcessMemory::read(std::span<const RemoteRange> from, std::byte* into) {
  for (; !from.empty(); into += from[0].bytes, from = from.subspan(1)) {
    const std::byte* there = mapped(from[0]);
    if (!there) return copy_ranges(process_vm_readv, process_, from, into);
    copy({there, from[0].bytes}, {into, from[0].bytes});
  }
  return true;
}

bool ProcessMemory::write(std::span<const RemoteRange> to, const std::byte* from) {
  for (; !to.empty(); from += to[0].bytes, to = to.subspan(1)) {
    const std::byte* there = mapped(to[0]);
    if (!there) return copy_ranges(process_vm_writev, process_, to, const_cast<std::byte*>(from));
    copy({from, to[0].bytes}, {there, to[0].bytes});
  }
  return true;
}

void allow_copies_by(pid_t ancestor) { prctl(PR_SET_PTRACER, ancestor, 0, 0, 0); }

}  // namespace plumb
