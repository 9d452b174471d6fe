// The objects whose addresses are the predefined handles, and their Fortran values.

#include <mutex>

#include "src/abi/c/conversion.hpp"
#include "src/mpi/base/library.hpp"
#include "src/mpi/base/newer_abi.hpp"

// A program reserves its own copy of each object, at the size that Open MPI's library gave it.
#define PLUMB_STORAGE(kind, type, bytes)                \
  struct type {                                         \
    plumb::mpi::Slot slot;                              \
    char padding[(bytes) - sizeof(plumb::mpi::Slot)]{}; \
  };                                                    \
  using kind##_storage = struct type;

PLUMB_STORAGE(communicator, ompi_predefined_communicator_t, 512)
PLUMB_STORAGE(group, ompi_predefined_group_t, 256)
PLUMB_STORAGE(datatype, ompi_predefined_datatype_t, 512)
PLUMB_STORAGE(op, ompi_predefined_op_t, 2048)
PLUMB_STORAGE(request, ompi_predefined_request_t, 256)
PLUMB_STORAGE(message, ompi_predefined_message_t, 256)
PLUMB_STORAGE(info, ompi_predefined_info_t, 256)
PLUMB_STORAGE(error_handler, ompi_predefined_errhandler_t, 1024)
PLUMB_STORAGE(file, ompi_predefined_file_t, 1536)
PLUMB_STORAGE(window, ompi_predefined_win_t, 512)
PLUMB_STORAGE(session, ompi_predefined_instance_t, 512)

extern "C" {
#define PLUMB_PREDEFINED(kind, symbol, index)    \
  OMPI_DECLSPEC constinit kind##_storage symbol{ \
      plumb::mpi::Slot::predefined(plumb::mpi::Kind::kind, index)};
#include "src/abi/c/predefined.inc"
#undef PLUMB_PREDEFINED
}

namespace plumb::mpi {
namespace {

constexpr auto predefined_by_index = [] {
  std::array<std::array<void*, Slot::first_dynamic>, kinds> table{};
#define PLUMB_PREDEFINED(kind, symbol, index) \
  table[static_cast<size_t>(Kind::kind)][index] = &(symbol);
#include "src/abi/c/predefined.inc"
#undef PLUMB_PREDEFINED
  return table;
}();

}  // namespace

MPI_Fint to_fortran(Kind kind, const void* handle) {
  const auto* slot = static_cast<const Slot*>(handle);
  return slot && slot->mark == Slot::mark_of(kind) ? slot->index : -1;
}

void* from_fortran(Kind kind, MPI_Fint handle) {
  if (handle < 0) return nullptr;
  if (handle < Slot::first_dynamic) return predefined_by_index[static_cast<size_t>(kind)][handle];
  // A Fortran signal handler comes this way to MPI_Abort.
  std::unique_lock guard(library().lock, std::defer_lock);
  if (!library().lock.is_held_here()) guard.lock();
  return library().handles.find(handle);
}

}  // namespace plumb::mpi
