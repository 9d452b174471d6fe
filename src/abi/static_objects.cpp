// Linked into each of the libraries, with --wrap=__cxa_atexit.

#include "src/abi/static_objects.hpp"

extern "C" [[gnu::visibility("hidden")]] int __wrap___cxa_atexit(void (*destroy)(void*),
                                                                 void* object, void* /*library*/) {
  return plumb_destroy_last(destroy, object);
}
