#include <cstdio>

#include "plumb/audit.h"
#include "src/mpi/base/entry.hpp"
#include "src/mpi/runtime/extension.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

class LeakScopes final : Extension {
 public:
  uint64_t mark() {
    is_wanted_ = true;
    if (!current_runtime || !current_runtime->world) return 0;
    audit::Audit& audit = *runtime().instance.audit;
    const uint64_t moment = audit.mark();
    holding_events = audit.for_holdings();
    library().handles.observe(current_runtime);
    return moment;
  }

 private:
  void greet() override {
    if (is_wanted_) mark();
  }
  bool is_wanted_ = false;
} leak_scopes;

}  // namespace
}  // namespace plumb::mpi

uint64_t plumb_leak_mark() {
  const plumb::mpi::Entry entry("plumb_leak_mark", __builtin_return_address(0));
  return plumb::mpi::leak_scopes.mark();
}

int64_t plumb_leaks_since(uint64_t mark, char* report, size_t size) {
  const plumb::mpi::Entry entry("plumb_leaks_since", __builtin_return_address(0));
  try {
    plumb::Instance* instance = plumb::running_instance();
    std::pair<uint64_t, std::string> held;
    if (instance) held = instance->audit->held_since(mark);
    std::snprintf(report, size, "%s", held.second.c_str());
    return static_cast<int64_t>(held.first);
  } catch (const std::exception& error) {
    std::snprintf(report, size, "%s\n", error.what());
    return -1;
  }
}
