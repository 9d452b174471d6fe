#pragma once

// What the generated entry points use.

#include "src/mpi/base/argument.hpp"
#include "src/mpi/base/entry.hpp"
#include "src/mpi/base/newer_abi.hpp"
#include "src/mpi/error/error_handler.hpp"

namespace plumb::mpi {

// Inside the catch block of an MPI_T call, which has its own codes and no error handler.
[[gnu::cold]] int tool_call_failed();

// Inside the catch block of a call that takes no lock. In a signal handler whose thread holds the
// lock no error handler can run, so it only returns the code.
[[gnu::cold]] int lockless_call_failed(const char* call, void* caller, Kind kind,
                                       const void* handle);

// Inside the catch block of a call that may hold only a shard's lock.
[[gnu::cold]] int shard_call_failed(Kind kind, const void* handle);

[[noreturn, gnu::cold]] void reject_unsupported(const char* function);

}  // namespace plumb::mpi
