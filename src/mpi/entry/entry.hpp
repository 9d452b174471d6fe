#pragma once

#include "src/events/application_call.hpp"
#include "src/mpi/base/library.hpp"

// This folder is what a front puts around each call: the lock, and the way to an error handler.
namespace plumb::mpi {

// One call to MPI, for as long as it lasts. It holds the library's lock.
class Entry : public ApplicationCall {
 public:
  Entry(const char* call, void* return_address) : ApplicationCall(call, return_address) {
    if (!library().lock.try_lock()) [[unlikely]]
      wait_for_lock(call);
  }
  ~Entry() { library().lock.unlock(); }

 private:
  friend class ShardEntry;
  // Ends the job if this thread holds the lock itself.
  static void wait_for_lock(const char* call, Lock& lock = library().lock);
};

// A call whose work lies within one communicator. It holds the lock of that one's shard, and so
// runs beside calls in other shards. Where there are none, or the handles are bad or of several
// shards, it holds the whole.
class ShardEntry : public ApplicationCall {
 public:
  template <class FindShard>
  ShardEntry(const char* call, void* return_address, FindShard find_shard)
      : ApplicationCall(call, return_address) {
    if (!library().lock.try_lock()) [[unlikely]]
      lock_ = &enter(call, find_shard());
  }
  ~ShardEntry() { lock_->unlock(); }

 private:
  static Lock& enter(const char* call, uint32_t shard);

  Lock* lock_ = &library().lock;
};

// No other thread may be changing the handles, so these need no lock.
uint32_t shard_of(CommHandle comm);

inline uint32_t shard_of(MessageHandle message) {
  return message.object() ? message.slot->shard : 0;
}

// It does not read `object`, which another thread may be setting in the slot that all finished
// sends of a shard share.
template <class Requests>
uint32_t shard_of_requests(Requests requests, int count) {
  uint32_t shard = 0;
  for (int index = 0; requests && index < count; ++index) {
    if (requests.is_null(index)) continue;
    const Slot* slot = requests[index].slot;
    if (!slot || slot->mark != Slot::mark_of(Kind::request) || slot->shard == 0 ||
        (shard != 0 && slot->shard != shard))
      return 0;
    shard = slot->shard;
  }
  return shard;
}

}  // namespace plumb::mpi
