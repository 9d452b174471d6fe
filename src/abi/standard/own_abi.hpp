#pragma once

#include <cstdint>

#include "src/mpi/base/kind.hpp"

// The ABI that MPI-5.0 defines. Its handles are pointers by type; Plumb's hold small numbers.
namespace plumb::abi {

template <mpi::Kind>
using CHandle = intptr_t;

constexpr uint32_t dynamic_base(mpi::Kind /*kind*/) { return 0; }

}  // namespace plumb::abi

#include "src/abi/common/integer_handles.hpp"

namespace plumb::abi {

struct CStatus {
  int source;
  int tag;
  int error;
  int is_cancelled;
  // In halves, since a status is aligned as an int is.
  uint32_t low_bytes;
  uint32_t high_bytes;
  int unused[2];
};

inline void store(const mpi::Status& status, CStatus& into) {
  into.source = number_of(status.source);
  into.tag = number_of(status.tag);
  into.is_cancelled = status.is_cancelled;
  into.low_bytes = static_cast<uint32_t>(status.bytes);
  into.high_bytes = static_cast<uint32_t>(status.bytes >> 32);
}

inline mpi::Status load(const CStatus& status) {
  return status_of(status.source, status.tag, size_t{status.high_bytes} << 32 | status.low_bytes,
                   status.is_cancelled != 0);
}

inline constexpr int64_t comm_dup_fn = 1;
inline constexpr mpi::Front front =
    describe<CStatus>("MPI-5.0", c_handle, fortran_handle, comm_dup_fn);

}  // namespace plumb::abi
