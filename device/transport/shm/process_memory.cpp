#include "device/transport/shm/process_memory.hpp"

#include <sys/prctl.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>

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

bool ProcessMemory::read(std::span<const RemoteRange> from, std::byte* into) {
  return copy_ranges(process_vm_readv, process_, from, into);
}

bool ProcessMemory::write(std::span<const RemoteRange> to, const std::byte* from) {
  return copy_ranges(process_vm_writev, process_, to, const_cast<std::byte*>(from));
}

void allow_copies_by(pid_t ancestor) { prctl(PR_SET_PTRACER, ancestor, 0, 0, 0); }

}  // namespace plumb
