// Linked into each of the libraries, with --wrap=__cxa_atexit.

#include "src/mpi/base/last_destructors.hpp"

extern "C" [[gnu::visibility("hidden")]] int __wrap___cxa_atexit(void (*destroy)(void*),
                                                                 void* object, void* /*library*/) {
  return plumb::mpi::destroy_last(destroy, object);
}
