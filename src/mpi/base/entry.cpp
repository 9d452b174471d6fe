#include "src/mpi/base/entry.hpp"

#include <cstdio>

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

// Null unless the handle is live. No other thread may be changing it, so this needs no lock.
const Slot* live_slot(const void* handle, Kind kind) {
  const auto* slot = static_cast<const Slot*>(handle);
  return slot && slot->mark == Slot::mark_of(kind) && slot->object ? slot : nullptr;
}

const void* last_shard_caller = nullptr;

}  // namespace

uint32_t ShardEntry::shard_of(MPI_Comm comm) {
  const Slot* slot = live_slot(comm, Kind::communicator);
  const Comm* object = slot ? static_cast<const Comm*>(slot->object) : nullptr;
  return object && object->is_complete() ? object->shard().shard : 0;
}

// It does not read `object`, which another thread may be setting in the slot that all finished
// sends of a shard share.
uint32_t ShardEntry::shard_of(const MPI_Request* requests, int count) {
  uint32_t shard = 0;
  for (int index = 0; requests && index < count; ++index) {
    if (requests[index] == MPI_REQUEST_NULL) continue;
    const auto* slot = reinterpret_cast<const Slot*>(requests[index]);
    if (!slot || slot->shard == 0 || (shard != 0 && slot->shard != shard) ||
        slot->mark != Slot::mark_of(Kind::request))
      return 0;
    shard = slot->shard;
  }
  return shard;
}

uint32_t ShardEntry::shard_of(const MPI_Message* message) {
  const Slot* slot = message ? live_slot(*message, Kind::message) : nullptr;
  return slot ? slot->shard : 0;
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
  abort_job(MPI_ERR_OTHER, message);
}

}  // namespace plumb::mpi
