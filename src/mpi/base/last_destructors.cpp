// Holds the destructors of static objects until the process's last moment.

#include <atomic>
#include <cstdlib>
#include <memory>

#include "src/mpi/base/last_destructors.hpp"
#include "src/mpi/base/library.hpp"

namespace {

struct StaticObject {
  void (*destroy)(void*);
  void* object;
  StaticObject* older;
};

// Threads may make the static objects of two functions at once.
constinit std::atomic<StaticObject*> newest_static = nullptr;

void destroy_statics(int /*status*/, void* /*unused*/) {
  if (plumb::mpi::library().running) return;
  while (const std::unique_ptr<StaticObject> next{newest_static}) {
    newest_static = next->older;
    next->destroy(next->object);
  }
}

// A handler that is added while libraries are being finalised runs after all of them. This one is
// added last, and so runs before the audit's, which may end the process.
[[gnu::destructor(101)]] void destroy_statics_after_all_libraries() {
  on_exit(destroy_statics, nullptr);
}

}  // namespace

int plumb::mpi::destroy_last(void (*destroy)(void*), void* object) {
  auto* added = new (std::nothrow) StaticObject{destroy, object, newest_static};
  if (!added) return -1;
  while (!newest_static.compare_exchange_weak(added->older, added)) {
  }
  return 0;
}
