#pragma once

// What the generated entry points use.

#include "src/mpi/base/argument.hpp"
#include "src/mpi/base/entry.hpp"
#include "src/mpi/base/newer_abi.hpp"
#include "src/mpi/error/error_handler.hpp"

namespace plumb::mpi {

// Inside the catch block of an MPI_T call, which has its own codes and no error handler.
[[gnu::cold]] int tool_call_failed();

[[noreturn, gnu::cold]] void reject_unsupported(const char* function);

}  // namespace plumb::mpi
