#pragma once

#include <cstring>

#include "src/abi/common/converters.hpp"

// Fortran's MPI_STATUS_IGNORE and its kin, in the ABIs that have Fortran.
#pragma GCC visibility push(default)
extern "C" {
extern int* MPI_F_STATUS_IGNORE;
extern int* MPI_F_STATUSES_IGNORE;
extern int* MPI_F08_STATUS_IGNORE;
extern int* MPI_F08_STATUSES_IGNORE;
}
#pragma GCC visibility pop

// The calls that concern only the front.
namespace plumb::mpi::api {

using abi::CStatus;

// A status has the same bytes in all three languages; only its alignment may differ.
inline void copy_status(const void* from, void* to) {
  for (const void* ignored :
       {MPI_F_STATUS_IGNORE, MPI_F_STATUSES_IGNORE, MPI_F08_STATUS_IGNORE, MPI_F08_STATUSES_IGNORE})
    if (from == ignored || to == ignored)
      raise(MPI_ERR_ARG, "Fortran's MPI_STATUS_IGNORE is not a status that can be converted");
  std::memmove(to, from, sizeof(CStatus));
}

inline void Status_c2f(const CStatus& from, int& to) { copy_status(&from, &to); }
inline void Status_f2c(const int& from, CStatus& to) { copy_status(&from, &to); }
inline void Status_c2f08(const CStatus& from, int& to) { copy_status(&from, &to); }
inline void Status_f082c(const int& from, CStatus& to) { copy_status(&from, &to); }
inline void Status_f2f08(const int& from, int& to) { copy_status(&from, &to); }
inline void Status_f082f(const int& from, int& to) { copy_status(&from, &to); }

inline void Status_get_source(const CStatus& status, int& source) { source = status.source; }
inline void Status_get_tag(const CStatus& status, int& tag) { tag = status.tag; }
inline void Status_get_error(const CStatus& status, int& error) { error = status.error; }
inline void Status_set_source(CStatus& status, int source) { status.source = source; }
inline void Status_set_tag(CStatus& status, int tag) { status.tag = tag; }
inline void Status_set_error(CStatus& status, int error) { status.error = error; }

// MPIX_Query_cuda_support and its like return their answer, and MPI_SUCCESS reads as "no".
inline void Query_gpu() {}
inline void Query_gpu(int /*gpu_type*/, int& is_supported) { is_supported = 0; }

inline void Enqueue(const auto&... /*arguments*/) {
  raise(MPI_ERR_UNSUPPORTED_OPERATION,
        "this is an extension of MPICH's that works on a GPU stream, and Plumb has no GPU support");
}

}  // namespace plumb::mpi::api
