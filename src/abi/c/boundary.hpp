#pragma once

// What the generated entry points use.

#include "src/mpi/base/argument.hpp"
#include "src/mpi/base/entry.hpp"
#include "src/mpi/base/newer_abi.hpp"

namespace plumb::mpi {

// Inside an entry point's catch block: tells the error handler of `handle`, and gives the code.
[[gnu::cold]] int call_failed(Kind kind, const void* handle);
// The same for the MPI_T calls, which have their own codes and no error handler.
[[gnu::cold]] int tool_call_failed();

[[noreturn, gnu::cold]] void reject_unsupported(const char* function);

}  // namespace plumb::mpi
