#include "device/platform/cross_process.hpp"

#include <sys/prctl.h>
#include <sys/uio.h>

namespace plumb {
namespace {

// One call moves at most about 2 GiB, and may move less.
template <class Call>
bool copy_all(Call call, pid_t process, uint64_t address, char* local, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const iovec here{local + done, bytes - done};
    const iovec there{reinterpret_cast<void*>(address + done), bytes - done};
    const ssize_t moved = call(process, &here, 1, &there, 1, 0);
    if (moved <= 0) return false;
    done += moved;
  }
  return true;
}

}  // namespace

bool read_process(pid_t process, uint64_t address, void* into, size_t bytes) {
  return copy_all(process_vm_readv, process, address, static_cast<char*>(into), bytes);
}

bool write_process(pid_t process, uint64_t address, const void* from, size_t bytes) {
  return copy_all(process_vm_writev, process, address, static_cast<char*>(const_cast<void*>(from)),
                  bytes);
}

void allow_copies_by(pid_t ancestor) { prctl(PR_SET_PTRACER, ancestor, 0, 0, 0); }

}  // namespace plumb
