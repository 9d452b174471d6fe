#pragma once

#include "src/events/checks.hpp"
#include "src/mpi/datatype/datatype.hpp"
#include "src/mpi/runtime/chapter.hpp"

// This folder is MPI's side of the audit's checks. The other chapters reach it through one branch
// on `active_checks`.
namespace plumb::mpi {

std::unique_ptr<Chapter> open_checks();

// Null unless the level is strict, or the program has AddressSanitizer.
extern Checks* active_checks;

// `count` elements as the audit sees them.
Portion portion_of(Datatype& type, int64_t count);

namespace check {

// MPI_Init_thread has provided this level.
void thread_level(int level);

// An error is about to be raised for a receive that was posted from this address.
[[gnu::cold]] void note_posting(const void* return_address);

}  // namespace check
}  // namespace plumb::mpi
