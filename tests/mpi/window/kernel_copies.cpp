#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "tests/mpi/window/fixture.hpp"

namespace plumb::test {
namespace {

std::mutex counting;
KernelCopies counted;

ssize_t count_copy(long call, pid_t process, const iovec* here, unsigned long here_count,
                   const iovec* there, unsigned long there_count) {
  const ssize_t bytes = syscall(call, process, here, here_count, there, there_count, 0UL);
  const std::lock_guard guard(counting);
  ++counted.calls;
  counted.runs += static_cast<int64_t>(there_count);
  if (call == SYS_process_vm_readv) counted.bytes_read += std::max<ssize_t>(bytes, 0);
  return bytes;
}

}  // namespace

// The library calls these two.
extern "C" [[gnu::visibility("default")]] ssize_t process_vm_readv(pid_t process, const iovec* here,
                                                                   unsigned long here_count,
                                                                   const iovec* there,
                                                                   unsigned long there_count,
                                                                   unsigned long) noexcept {
  return count_copy(SYS_process_vm_readv, process, here, here_count, there, there_count);
}

extern "C" [[gnu::visibility("default")]] ssize_t process_vm_writev(
    pid_t process, const iovec* here, unsigned long here_count, const iovec* there,
    unsigned long there_count, unsigned long) noexcept {
  return count_copy(SYS_process_vm_writev, process, here, here_count, there, there_count);
}

KernelCopies take_kernel_copies() {
  const std::lock_guard guard(counting);
  return std::exchange(counted, {});
}

bool kernel_copies_between_ranks() {
  const uint64_t own[] = {static_cast<uint64_t>(getpid()), reinterpret_cast<uintptr_t>(&own)};
  uint64_t peer[2] = {};
  MPI_Sendrecv(own, 2, MPI_UINT64_T, next_rank(), 0, peer, 2, MPI_UINT64_T, previous_rank(), 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const iovec here{peer, 1}, there{reinterpret_cast<void*>(peer[1]), 1};
  int copies = !under_valgrind() && !std::getenv("PLUMB_CROSS_PROCESS_COPY") &&
               process_vm_readv(static_cast<pid_t>(peer[0]), &here, 1, &there, 1, 0) == 1;
  MPI_Allreduce(MPI_IN_PLACE, &copies, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  return copies != 0;
}

}  // namespace plumb::test
