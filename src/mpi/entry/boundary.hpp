#pragma once

#include "src/mpi/base/library.hpp"

// The exception boundary. Each function is called inside an entry point's catch block, and gives
// the code to return in the front's numbering. It throws only what the application's handler does.
namespace plumb::mpi {

// The call's own communicator, window, file or session, valid or not.
struct Owner {
  Kind kind = Kind::communicator;
  const Slot* slot = nullptr;
};

[[gnu::cold]] int call_failed(const Front& front, Owner owner);
// For a call that may hold only a shard's lock.
[[gnu::cold]] int shard_call_failed(const Front& front, Owner owner);
// For a call that takes no lock. In a signal handler whose thread holds the lock no error handler
// can run, so it only returns the code.
[[gnu::cold]] int lockless_call_failed(const Front& front, Owner owner, const char* call,
                                       void* caller);
// For an MPI_T call, which has its own codes and no error handler.
[[gnu::cold]] int tool_call_failed(const Front& front);

[[noreturn, gnu::cold]] void reject_unsupported(const char* function);

}  // namespace plumb::mpi
