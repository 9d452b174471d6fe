#include "plumb/audit.h"
#include "src/mpi/base/entry.hpp"
#include "src/mpi/tool/counts.hpp"

static_assert(PLUMB_KINDS == plumb::mpi::counted_kinds);
static_assert(PLUMB_MEMORY_BLOCK == plumb::mpi::memory_kind);

int64_t plumb_live_objects(int kind) {
  const plumb::mpi::Entry entry("plumb_live_objects", __builtin_return_address(0));
  return kind >= 0 && kind < PLUMB_KINDS ? plumb::mpi::live_count(kind) : -1;
}

const char* plumb_kind_name(int kind) {
  return kind >= 0 && kind < PLUMB_KINDS ? plumb::mpi::counted_name(kind).data() : nullptr;
}
