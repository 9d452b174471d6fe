#pragma once

#include "src/abi/common/description.hpp"
#include "src/mpi/base/handles.hpp"

// The ABI of Open MPI 4.1 and 5.0. A handle is the address of a slot. A predefined one's is an
// exported object, which mirrors the core's, so a handle passes in without being read.
namespace plumb::abi {

template <Kind>
using CHandle = mpi::Slot*;

template <Kind kind>
mpi::Handle<kind> to_core(CHandle<kind> handle) {
  return {handle};
}

inline mpi::Slot* exported(const mpi::Slot& slot) {
  return slot.is_predefined() ? mpi::predefined_slots[slot.index].mirror
                              : const_cast<mpi::Slot*>(&slot);
}

template <Kind kind>
CHandle<kind> from_core(mpi::Handle<kind> handle) {
  return exported(*handle.slot);
}

int fortran_handle(const mpi::Slot& slot);
// Null if there is none.
mpi::Slot* slot_for_fortran(Kind kind, int handle);

// An invalid handle converts to an invalid handle: -1, or a null pointer.
template <Kind kind>
int to_integer(CHandle<kind> handle) {
  return handle && handle->mark == mpi::Slot::mark_of(kind) ? fortran_handle(*handle) : -1;
}

template <Kind kind>
CHandle<kind> from_integer(int handle) {
  return slot_for_fortran(kind, handle);
}

// A program reserves its own copy of each object, at the size that Open MPI's library gave it.
constexpr size_t exported_bytes(Kind kind) {
  constexpr size_t sizes[mpi::kinds] = {512, 256, 512,  2048, 256, 256,
                                        256, 0,   1024, 1536, 512, 512};
  return sizes[static_cast<size_t>(kind)];
}

template <Kind kind>
struct [[gnu::visibility("default")]] ExportedObject {
  mpi::Slot slot;
  char padding[exported_bytes(kind) - sizeof slot]{};
};

extern "C" [[gnu::visibility("default")]] ExportedObject<Kind::request> ompi_request_null;
inline constexpr mpi::Slot* null_request = &ompi_request_null.slot;

struct CStatus {
  int source;
  int tag;
  int error;
  int is_cancelled;
  size_t bytes;
};

inline void store(const mpi::Status& status, CStatus& into) {
  into.source = number_of(status.source);
  into.tag = number_of(status.tag);
  into.is_cancelled = status.is_cancelled;
  into.bytes = status.bytes;
}

inline mpi::Status load(const CStatus& status) {
  return status_of(status.source, status.tag, status.bytes, status.is_cancelled != 0);
}

inline constexpr mpi::Front front = describe<CStatus>(
    "Open MPI 4.1 and 5.0",
    [](const mpi::Slot& slot) { return reinterpret_cast<uintptr_t>(exported(slot)); },
    fortran_handle);

}  // namespace plumb::abi
