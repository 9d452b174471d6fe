#include "src/mpi/entry/entry.hpp"

#include <cstdio>

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

constexpr int status_for_misuse = 16;
const void* last_shard_caller = nullptr;

}  // namespace

uint32_t shard_of(CommHandle comm) {
  const auto* object = static_cast<const Comm*>(comm.object());
  return object && object->is_complete() ? object->shard().shard : 0;
}

Lock& ShardEntry::enter(const char* call, uint32_t shard) {
  SideShard* side = current_device ? current_device->side_shard(shard) : nullptr;
  if (side && side->is_parallel.load(std::memory_order_acquire)) {
    if (!side->lock.try_lock()) Entry::wait_for_lock(call, side->lock);
    return side->lock;
  }
  Lock& whole = library().lock;
  Entry::wait_for_lock(call, whole);
  if (!side || side->is_parallel) return whole;
  // Parts make the whole dearer to take, so a program with one thread in MPI gets none.
  const void* earlier = std::exchange(last_shard_caller, __builtin_thread_pointer());
  if (whole.has_parts() || (earlier && earlier != last_shard_caller))
    side->is_parallel = whole.try_add_part(side->lock);
  return whole;
}

void Entry::wait_for_lock(const char* call, Lock& lock) {
  if (!lock.is_held_here()) return lock.lock();
  char message[256];
  std::snprintf(message, sizeof message,
                "%s was called from a signal handler that interrupted another MPI call; there, use "
                "only MPI_Abort, MPI_Wtime and queries such as MPI_Comm_rank",
                call);
  abort_job(status_for_misuse, message);
}

}  // namespace plumb::mpi
