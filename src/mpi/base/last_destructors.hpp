#pragma once

// The application may call MPI from any exit handler or destructor, also from one that is older
// than these libraries. So their static objects are destroyed after all of those, and not at all if
// MPI is still running. The linker sends each registration of a destructor here, in place of
// __cxa_atexit, so a static object needs no care of its own.

namespace plumb::mpi {

// Returns 0, or -1 for lack of memory.
int destroy_last(void (*destroy)(void*), void* object);

}  // namespace plumb::mpi
