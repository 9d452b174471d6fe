// <plumb/audit.h>, and the MPI library's part of <plumb/mpi.hpp>.

#include "plumb/audit.h"
#include "src/abi/common/converters.hpp"
#include "src/mpi/comm/loan.hpp"
#include "src/mpi/tool/counts.hpp"
#include "src/mpi/tool/leak_scope.hpp"

static_assert(PLUMB_KINDS == plumb::mpi::counted_kinds);
static_assert(PLUMB_MEMORY_BLOCK == plumb::mpi::memory_kind);

int64_t plumb_live_objects(int kind) {
  const plumb::mpi::Entry entry("plumb_live_objects", __builtin_return_address(0));
  return kind >= 0 && kind < PLUMB_KINDS ? plumb::mpi::live_count(kind) : -1;
}

const char* plumb_kind_name(int kind) {
  return kind >= 0 && kind < PLUMB_KINDS ? plumb::mpi::counted_name(kind).data() : nullptr;
}

uint64_t plumb_leak_mark() {
  const plumb::mpi::Entry entry("plumb_leak_mark", __builtin_return_address(0));
  return plumb::mpi::mark_leak_scope();
}

int64_t plumb_leaks_since(uint64_t mark, char* report, size_t size) {
  const plumb::mpi::Entry entry("plumb_leaks_since", __builtin_return_address(0));
  return plumb::mpi::leaks_since(mark, report, size);
}

extern "C" [[gnu::visibility("default")]] void plumb_lend_geometry(
    plumb::abi::CHandle<plumb::mpi::Kind::communicator> comm, void* loan) {
  plumb::mpi::lend_geometry(plumb::abi::to_core<plumb::mpi::Kind::communicator>(comm),
                            *static_cast<plumb::GeometryLoan*>(loan));
}
