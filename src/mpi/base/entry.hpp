#pragma once

#include "src/events/application_call.hpp"
#include "src/mpi/base/library.hpp"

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
  template <class... Handles>
  ShardEntry(const char* call, void* return_address, Handles... handles)
      : ApplicationCall(call, return_address) {
    if (!library().lock.try_lock()) [[unlikely]]
      lock_ = &enter(call, shard_of(handles...));
  }
  ~ShardEntry() { lock_->unlock(); }

 private:
  static uint32_t shard_of(MPI_Comm comm);
  static uint32_t shard_of(const MPI_Request* requests, int count = 1);
  static uint32_t shard_of(const MPI_Message* message);
  static Lock& enter(const char* call, uint32_t shard);

  Lock* lock_ = &library().lock;
};

}  // namespace plumb::mpi
