#pragma once

#include "own_values.hpp"
#include "src/mpi/base/status.hpp"

// What an ABI's own_abi.hpp builds its status and its Front from.
namespace plumb::abi {

using mpi::Kind;

// The ABI's number for a rank or a tag of the core's.
inline int number_of(int value) {
  if (value >= 0) [[likely]]
    return value;
  return mpi::Front{numbers, values}.from_core(value);
}

inline mpi::Status status_of(int source, int tag, size_t bytes, bool is_cancelled) {
  constexpr mpi::Front table{numbers, values};
  return {source >= 0 ? source : table.to_core(mpi::source_set, source),
          tag >= 0 ? tag : table.to_core(mpi::tag_set, tag), bytes, is_cancelled};
}

template <class CStatus>
constexpr mpi::Front describe(const char* name, uintptr_t (*c_handle)(const mpi::Slot&),
                              int (*fortran_handle)(const mpi::Slot&),
                              int64_t duplicating_callback = 0) {
  static_assert(sizeof(CStatus) == numbers.f_status_size * sizeof(int));
  return {
      numbers,
      values,
      name,
      c_handle,
      fortran_handle,
      [](const mpi::Status& status, void* into) { store(status, *static_cast<CStatus*>(into)); },
      [](const void* from) { return load(*static_cast<const CStatus*>(from)); },
      duplicating_callback};
}

}  // namespace plumb::abi
