#pragma once

#include <mpi.h>

#include "src/abi/fortran/names.hpp"
#include "src/abi/openmpi/sentinels.hpp"

// Exports plumb_mpi_x under each name that Open MPI gives MPI_X and PMPI_X, and as the ompi_x_f
// that the mpi_f08 module's library calls. It goes in the file that defines the function.
#define PLUMB_FORTRAN_NAMES(lower, UPPER, Mixed)             \
  PLUMB_FORTRAN_SPELLINGS(plumb_##lower, lower, UPPER)       \
  PLUMB_FORTRAN_SPELLINGS(plumb_##lower, p##lower, P##UPPER) \
  PLUMB_FORTRAN_ALIAS(plumb_##lower, Mixed##_f)              \
  PLUMB_FORTRAN_ALIAS(plumb_##lower, Mixed##_f08)            \
  PLUMB_FORTRAN_ALIAS(plumb_##lower, P##Mixed##_f)           \
  PLUMB_FORTRAN_ALIAS(plumb_##lower, P##Mixed##_f08)         \
  PLUMB_FORTRAN_ALIAS(plumb_##lower, o##lower##_f)

namespace plumb::fortran {

inline int c_keyval(MPI_Fint keyval) { return keyval; }

inline bool is_errcodes_ignore(const void* codes) { return codes == &mpi_fortran_errcodes_ignore_; }
inline bool is_argv_null(const void* words) { return words == &mpi_fortran_argv_null_; }
inline bool is_argvs_null(const void* words) { return words == &mpi_fortran_argvs_null_; }

inline bool is_in_place(const void* buffer) { return buffer == &mpi_fortran_in_place_; }

inline bool is_ignored_status(const void* status) {
  return status == mpi_fortran_status_ignore_ || status == mpi_fortran_statuses_ignore_;
}

inline void* buffer_of(void* buffer) {
  if (buffer == &mpi_fortran_bottom_) return MPI_BOTTOM;
  return is_in_place(buffer) ? MPI_IN_PLACE : buffer;
}

inline int* weights_of(MPI_Fint* weights) {
  if (weights == &mpi_fortran_unweighted_) return MPI_UNWEIGHTED;
  return weights == &mpi_fortran_weights_empty_ ? MPI_WEIGHTS_EMPTY : weights;
}

}  // namespace plumb::fortran
