#pragma once

#include <cstdint>
#include <type_traits>

#include "src/mpi/base/kind.hpp"

// The ABI of MPICH, which Intel MPI, MVAPICH and Cray's MPI share. A handle is an int, the same in
// C and Fortran; a file's is as wide as a pointer.
namespace plumb::abi {

template <mpi::Kind kind>
using CHandle = std::conditional_t<kind == mpi::Kind::file, intptr_t, int>;

// Bits 26 to 29 give the kind, as in MPICH's own handles, and the top bit is set.
constexpr uint32_t dynamic_base(mpi::Kind kind) {
  constexpr uint32_t codes[mpi::kinds] = {1, 2, 3, 6, 11, 11, 7, 9, 5, 0, 8, 14};
  return kind == mpi::Kind::file ? 0 : 1U << 31 | codes[static_cast<size_t>(kind)] << 26;
}

}  // namespace plumb::abi

#include "src/abi/common/integer_handles.hpp"

namespace plumb::abi {

struct CStatus {
  uint32_t low_bytes;
  // The upper half of the bytes, over a bit for "cancelled".
  uint32_t high_bytes;
  int source;
  int tag;
  int error;
};

inline void store(const mpi::Status& status, CStatus& into) {
  into.low_bytes = static_cast<uint32_t>(status.bytes);
  into.high_bytes = static_cast<uint32_t>(status.bytes >> 32 << 1) | status.is_cancelled;
  into.source = number_of(status.source);
  into.tag = number_of(status.tag);
}

inline mpi::Status load(const CStatus& status) {
  return status_of(status.source, status.tag,
                   size_t{status.high_bytes} >> 1 << 32 | status.low_bytes,
                   (status.high_bytes & 1) != 0);
}

inline constexpr mpi::Front front = describe<CStatus>("MPICH", c_handle, fortran_handle);

}  // namespace plumb::abi
