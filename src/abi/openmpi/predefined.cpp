// The objects whose addresses are the predefined handles, and their Fortran values.

#include <array>
#include <mutex>

#include "src/abi/openmpi/own_abi.hpp"
#include "src/mpi/base/library.hpp"

namespace plumb::abi {

extern "C" {
// NOLINTBEGIN(bugprone-macro-parentheses): `symbol` is being declared
#define PLUMB_OBJECT(kind, constant, symbol, fortran)                   \
  [[gnu::visibility("default")]] constinit ExportedObject<kind> symbol{ \
      {mpi::Slot::mark_of(kind), mpi::constant.index}};
// NOLINTEND(bugprone-macro-parentheses)
PLUMB_PREDEFINED_HANDLES(PLUMB_OBJECT)
#undef PLUMB_OBJECT
}

namespace {

constexpr int fortran_limit = 128;

constexpr auto slots_by_fortran = [] {
  std::array<std::array<mpi::Slot*, fortran_limit>, mpi::kinds> table{};
#define PLUMB_ROW(kind, constant, symbol, fortran) \
  table[static_cast<size_t>(kind)][fortran] = &(symbol).slot;
  PLUMB_PREDEFINED_HANDLES(PLUMB_ROW)
#undef PLUMB_ROW
  return table;
}();

constexpr auto fortran_by_index = [] {
  std::array<int8_t, std::size(mpi::predefined_kinds)> table{};
#define PLUMB_ROW(kind, constant, symbol, fortran) table[mpi::constant.index] = fortran;
  PLUMB_PREDEFINED_HANDLES(PLUMB_ROW)
#undef PLUMB_ROW
  return table;
}();

// Another front may have started MPI before this one is loaded.
[[gnu::constructor]] void mirror_predefined() {
  const std::lock_guard guard(mpi::library().lock);
  for (const auto& of_kind : slots_by_fortran)
    for (mpi::Slot* slot : of_kind)
      if (slot) mpi::Handles::mirror(*slot);
}

}  // namespace

int fortran_handle(const mpi::Slot& slot) {
  return slot.is_predefined() ? fortran_by_index[slot.index] : slot.index;
}

mpi::Slot* slot_for_fortran(Kind kind, int handle) {
  if (handle >= 0 && handle < fortran_limit)
    return slots_by_fortran[static_cast<size_t>(kind)][handle];
  return mpi::Handles::find(handle);
}

}  // namespace plumb::abi
