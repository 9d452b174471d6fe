#include "src/mpi/tool/leak_scope.hpp"

#include <cstdio>

#include "src/mpi/runtime/runtime.hpp"
#include "src/mpi/tool/api.hpp"

namespace plumb::mpi {
namespace {

// A mark may be set before MPI_Init.
bool leak_scopes_are_wanted = false;

struct LeakScopes final : ChapterOf<LeakScopes> {
  void greet() override {
    if (leak_scopes_are_wanted) mark_leak_scope();
  }
};

}  // namespace

std::unique_ptr<Chapter> open_leak_scopes() { return std::make_unique<LeakScopes>(); }

uint64_t mark_leak_scope() {
  leak_scopes_are_wanted = true;
  if (!LeakScopes::current()) return 0;
  audit::Audit& audit = *runtime().instance.audit;
  const uint64_t moment = audit.mark();
  holding_events = audit.for_holdings();
  library().handles.observe(current_runtime);
  return moment;
}

int64_t leaks_since(uint64_t mark, char* report, size_t size) {
  try {
    Instance* instance = running_instance();
    std::pair<uint64_t, std::string> held;
    if (instance) held = instance->audit->held_since(mark);
    std::snprintf(report, size, "%s", held.second.c_str());
    return static_cast<int64_t>(held.first);
  } catch (const std::exception& error) {
    std::snprintf(report, size, "%s\n", error.what());
    return -1;
  }
}

}  // namespace plumb::mpi
